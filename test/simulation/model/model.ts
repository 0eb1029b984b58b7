import { dayOf, holdName, iso, keyName, type Moment, orderName, periodName, walletName } from './books.js'
import { no, type Reply, runAtomically, runCommand } from './commands.js'
import { linesOf, runOrderStep } from './orders.js'

function closePeriod(moment: Moment, { ledger, closedThrough }, { now, actor }): Reply {
  const period = moment.get(periodName(ledger))
  if (period?.closedThrough === closedThrough) return { status: 200, body: period }
  if (closedThrough < period?.closedThrough || closedThrough >= dayOf(now - 900_000)) return no(422, 'PERIOD_INVALID')

  const body = { ledger, closedThrough, actor, updatedAt: iso(now) }
  moment.writes.set(periodName(ledger), body)
  return { status: 200, body }
}

/** What the contract says to a request at one moment. What it would write is left in `moment`. */
export function perform(moment: Moment, { intent, actor }, now: number): Reply {
  const by = { now, actor }
  if (intent.op === 'atomic') return runAtomically(moment, intent.commands, by)
  if (intent.op === 'period') return closePeriod(moment, intent, by)
  return intent.id === undefined ? runCommand(moment, intent, by) : runOrderStep(moment, intent, by)
}

/** The names of all that its answer can depend on. */
export function scopeOf(moment: Moment, intent): string[] {
  const { op, id, ledger, wallet, to, ref, key, bookedOn } = intent
  if (op === 'atomic') return intent.commands.flatMap((command) => scopeOf(moment, command))
  if (op === 'period') return [periodName(ledger)]
  if (id !== undefined) {
    const order = (op === 'approve' || op === 'finish') && moment.get(orderName(id))
    return [orderName(id), ...(order ? linesOf(order) : []).map((line) => walletName(line.ledger, line.wallet))]
  }
  return [
    walletName(ledger, wallet),
    to && walletName(ledger, to),
    ref && holdName(ledger, wallet, ref),
    key && keyName(ledger, wallet, key),
    bookedOn && periodName(ledger),
  ].filter(Boolean)
}
