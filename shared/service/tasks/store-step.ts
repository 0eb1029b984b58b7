import { findLedger, own } from '../../contract/ledgers.js'
import { LIMITS } from '../../contract/limits.js'
import type { Permissions } from '../../contract/permissions.js'
import { jsonBytes } from '../../contract/values.js'
import { ledgersOf, type Order } from '../../orders/order.js'
import type { OrderDecision, Stepped } from '../../orders/step.js'
import type { UnitOfWork } from '../../store/write/unit-of-work.js'
import { invalid, isRefusal, refuse } from '../../wallets/refusal.js'
import type { WalletId } from '../../wallets/wallet.js'
import { applyAll } from './apply.js'
import { peekCommand } from './counterparties.js'
import type { Moment, Touch, Verdict } from './handler.js'

/** A ledger that has left the configuration has nothing to load: a step that needs it is refused. */
export const isConfigured = ({ settings }: UnitOfWork, { ledger }: { ledger: string }): boolean =>
  own(settings.ledgers, ledger) !== undefined

const payerOf = ({ order, spends }: Stepped): WalletId | undefined =>
  spends ? { ledger: order.ledger, id: order.customer } : undefined

/** Loads what it would take to store a decision, and gives the wallets that it would change. */
export async function peekStep(work: UnitOfWork, decision: OrderDecision): Promise<Touch[]> {
  if (isRefusal(decision)) return []
  const payer = payerOf(decision)
  const commands = decision.commands?.filter((command) => isConfigured(work, command)) ?? []
  const [touches] = await Promise.all([
    Promise.all(commands.map((command) => peekCommand(work, command))),
    payer && isConfigured(work, payer) && work.peekWallet(payer),
  ])
  return touches.flat()
}

/** Stores an order's change together with what it does to its holds, or neither. */
export async function storeStep(
  work: UnitOfWork,
  before: Order | undefined,
  decision: OrderDecision,
  by: { readonly actor: string; readonly permissions?: Permissions },
  moment: Moment,
): Promise<Verdict<Order>> {
  if (isRefusal(decision)) return { result: decision }
  const { order, commands = [], apart } = decision
  if (order === before) return { result: order }
  if (order.metadata !== before?.metadata && jsonBytes(order.metadata ?? {}) > LIMITS.orderMetadataBytes) {
    return { result: invalid('metadata', `would take the order's metadata past ${LIMITS.orderMetadataBytes} bytes`) }
  }

  const payer = payerOf(decision)
  const removed = [...commands, ...(payer ? [payer] : [])]
    .map(({ ledger }) => findLedger(work.settings.ledgers, ledger))
    .find(isRefusal)
  if (removed) return { result: removed }
  // A hold in the customer's own wallet meets the freeze itself, at its place among the checks.
  const isPayers = ({ ledger, wallet }: (typeof commands)[number]) => ledger === payer?.ledger && wallet === payer.id
  if (payer && !commands.some((each) => each.op === 'hold' && isPayers(each)) && (await work.wallet(payer)).frozen) {
    return { result: refuse('WALLET_FROZEN', { ledger: payer.ledger, wallet: payer.id }) }
  }

  const { result, short } = await applyAll(
    work,
    commands,
    { actor: by.actor, permissions: by.permissions, order: order.id, orderReference: order.reference },
    moment,
  )
  if (isRefusal(result)) {
    // A refusal that names a wallet already is about a payee.
    const { index = 0, ...refusal } = result
    return {
      result: { ...refusal, ledger: commands[index]?.ledger, wallet: refusal.wallet ?? commands[index]?.wallet },
      short,
    }
  }
  if (order.reserve !== before?.reserve)
    await Promise.all(ledgersOf(order).map((ledger) => work.fixLedger(ledger, moment.now)))
  work.putOrder(order, apart)
  return { result: order }
}
