import type { Command } from '../../wallets/command.js'
import { notesOf, SERVICE } from '../../wallets/hold.js'
import { invalid, type Refusal, refuse } from '../../wallets/refusal.js'
import { hasEnded } from '../checks.js'
import { type Amounts, lineIn, namesTwice, type OrderLine, progressOf, tooManyWallets, whereIs } from '../lines.js'
import { type Line, linesOf, type Order } from '../order.js'
import { noRoomFor, type Part, withPart } from '../parts.js'
import { advance, advanceApart, following, holdOf, type OrderDecision, type Step } from '../step.js'

/** Sets the whole amount of some lines, and their holds with them. Its shipments must all be settled. */
export function amend(order: Order, step: Step & Amounts, part: Part): OrderDecision {
  const { total = order.total, reserve = [] } = step
  // Dropping a line that it lacks changes nothing, so the history must not list it.
  const named = reserve.filter((line) => line.amount > 0n || lineIn(order.reserve, line))
  const kept = order.reserve.map((line) => lineIn(named, line) ?? line)
  const added = named.filter((line) => !lineIn(order.reserve, line))
  const basket = { total, reserve: [...kept, ...added].filter(({ amount }) => amount > 0n) }

  const before = progressOf(order)
  const after = linesOf({ ...order, ...basket })
  const refusal =
    hasEnded(order) ?? noRoomFor(order, part) ?? belowShipped(before, after) ?? misshapen({ ...order, ...basket })
  if (refusal) return refusal

  const lines =
    step.total === undefined ? named : [{ ledger: order.ledger, wallet: order.customer, amount: total }, ...named]
  const amended = advanceApart(order, 'order.amended', { ...basket, parts: withPart(order, part) }, step, {
    id: part.id,
    lines,
  })
  if (order.status === 'pending') return amended

  const commands = holdChanges(order, before, after, step)
  const spends = after.some((line) => line.amount > (lineIn(before, line)?.amount ?? 0n))
  if (progressOf(amended.order).some(({ amount, shipped }) => shipped < amount)) return { ...amended, commands, spends }

  // Nothing is left to ship, and this commit ends the last of its holds.
  const { now } = step
  const shipped: Order = { ...amended.order, status: 'shipped', shippedAt: now }
  const settled = advance(shipped, 'order.settled', { funds: 'settled' }, { actor: SERVICE, now })
  return { ...amended, order: following(shipped, settled), commands }
}

function belowShipped(before: readonly OrderLine[], after: readonly Line[]): Refusal | undefined {
  for (const { shipped, ...line } of before) {
    const requested = lineIn(after, line)?.amount ?? 0n
    const detail = `${shipped} of ${line.ledger}/${line.wallet} has shipped, so its amount can't be ${requested}.`
    if (requested < shipped) return refuse('BELOW_CAPTURED', { ...whereIs(line), captured: shipped, requested, detail })
  }
}

function misshapen(order: Order): Refusal | undefined {
  const lines = linesOf(order)
  if (lines.length === 0) return invalid('total', "and reserve can't leave the order with nothing. Cancel it instead.")
  if (namesTwice(lines)) return invalid('reserve', "must not name the customer's wallet that pays the total")
  return tooManyWallets(order, 'reserve')
}

function holdChanges(order: Order, before: readonly OrderLine[], after: readonly Line[], step: Step): Command[] {
  const changed = before.flatMap((line): Command[] => {
    const amount = lineIn(after, line)?.amount ?? 0n
    const target = { ...holdOf(order, line), ...notesOf(step) }
    if (amount === line.amount) return []
    return [amount === line.shipped ? { op: 'release', ...target } : { op: 'adjust', ...target, amount }]
  })
  const added = after.filter((line) => !lineIn(before, line))
  return [
    ...changed,
    ...added.map((line): Command => ({ op: 'hold', ...holdOf(order, line), amount: line.amount, ...notesOf(step) })),
  ]
}
