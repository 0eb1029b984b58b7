import { findLedger } from '../../contract/ledgers.js'
import { ORDER_NEEDS } from '../../contract/orders.js'
import { payeesFault } from '../../contract/payees.js'
import { approve } from '../../orders/operations/approve.js'
import { cancel, cancelIfOverdue, OVERDUE } from '../../orders/operations/cancel.js'
import { extend } from '../../orders/operations/extend.js'
import { place } from '../../orders/operations/place.js'
import { ship } from '../../orders/operations/ship.js'
import { linesOf, type Order } from '../../orders/order.js'
import type { OrderDecision, Step } from '../../orders/step.js'
import { fingerprint } from '../../store/format/fingerprint.js'
import type { UnitOfWork } from '../../store/write/unit-of-work.js'
import type { Payee } from '../../wallets/payees/party.js'
import { invalid, isRefusal, type Refusal } from '../../wallets/refusal.js'
import { permitted } from '../order-access.js'
import { payeeTerms } from './apply.js'
import type { Handler, Verdict } from './handler.js'
import { peekStep, storeStep } from './store-step.js'
import type { OrderOutcome, Task } from './task.js'

// The steps that callers take. Each is decided once to learn what to load, and again when it is its turn.

export const outcomeOf = ({ result, short }: Verdict<Order>, created: boolean): Verdict<OrderOutcome> => ({
  result: isRefusal(result) ? result : { order: result, created },
  short,
})

/** `approve: false` and an empty `reserve` say nothing. */
const placeTerms = ({ order }: Task<'place'>) =>
  fingerprint({ ...order, reserve: order.reserve ?? [], approve: order.approve || undefined })

export const placeHandler: Handler<'place'> = {
  scope: ({ order }) => ({
    orders: [order.id],
    wallets: order.approve ? linesOf(order).map(({ ledger, wallet }) => ({ ledger, id: wallet })) : [],
  }),

  async load(work, { order, actor }, now) {
    // As if it were new, so that its wallets are loaded in the same call as it is.
    const [wallets] = await Promise.all([
      peekStep(work, place(undefined, order, '', { actor, now })),
      work.peekOrder(order.id),
    ])
    return { orders: [order.id], wallets }
  },

  async replay(work, task) {
    const order = await work.peekOrder(task.order.id)
    return order?.terms === placeTerms(task) ? { order, created: false } : undefined
  },

  async decide(work, task, moment) {
    const existing = await work.order(task.order.id)
    const decision = place(existing, task.order, placeTerms(task), { actor: task.actor, now: moment.now })
    return outcomeOf(await storeStep(work, existing, decision, task, moment), !existing)
  },
}

/** However it is spaced or capitalised, since people read it too. */
const saysOverdue = (reason = '') => reason.normalize('NFKC').replace(/\P{L}/gu, '').toLowerCase() === OVERDUE

/** The checks on payees that need the order, which says whose they are and in what ledger. */
export function paying(
  { settings }: UnitOfWork,
  order: Order,
  payees: readonly Payee[] | undefined,
): { payeeTerms?: string } | Refusal {
  if (!payees?.length) return {}
  const ledger = findLedger(settings.ledgers, order.ledger)
  return isRefusal(ledger)
    ? ledger
    : (payeesFault(payees, order.customer, ledger) ?? { payeeTerms: payeeTerms(payees) })
}

function takeStep(work: UnitOfWork, order: Order, task: Task<'step'>, by: Step): OrderDecision {
  if (task.step !== 'ship') return { approve, cancel, extend }[task.step](order, { ...task.body, ...by })
  const terms = paying(work, order, task.body.payees)
  return isRefusal(terms) ? terms : ship(order, { ...task.body, ...terms, ...by })
}

/** Stored even though the step is then refused, or a slow ship could land after ORDER_CANCELLED was said. */
export function cancelledIfOverdue(work: UnitOfWork, stored: Order, now: number): Order {
  const order = cancelIfOverdue(stored, now)
  if (order !== stored) work.putOrder(order)
  return order
}

export const stepHandler: Handler<'step'> = {
  scope: ({ id }) => ({ orders: [id] }),

  async load(work, task, now) {
    const found = await permitted(work.peekOrder(task.id), task.permissions, ORDER_NEEDS[task.step])
    if (isRefusal(found)) return {}
    return {
      orders: [task.id],
      wallets: await peekStep(work, takeStep(work, found.order, task, { actor: task.actor, now })),
    }
  },

  async decide(work, task, moment) {
    const found = await permitted(work.order(task.id), task.permissions, ORDER_NEEDS[task.step])
    if (isRefusal(found)) return { result: found }
    const { byOwner } = found
    if (byOwner && saysOverdue(task.body.reason)) {
      return { result: invalid('reason', `can't be "${OVERDUE}", which marks an order whose deadline passed`) }
    }
    // It would displace the shop's on the entries, and put them under a payment of someone else's.
    if (byOwner && task.body.reference !== undefined) return { result: invalid('reference', 'is for the shop to give') }

    const { now } = moment
    const order = cancelledIfOverdue(work, found.order, now)
    return storeStep(work, order, takeStep(work, order, task, { actor: task.actor, now, byOwner }), task, moment)
  },
}
