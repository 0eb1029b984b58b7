import { refuse } from '../../wallets/refusal.js'
import { advance, type Order, type OrderDecision, type Step } from '../order.js'

/** Its holds are placed in the same commit, so a repeat has nothing left to do and must not touch them. */
export function approve(order: Order, step: Step): OrderDecision {
  if (order.status === 'cancelled') return refuse('ORDER_CANCELLED')
  if (order.status !== 'pending') return order

  return advance(order, 'order.approved', { status: 'approved', funds: 'held' }, step)
}
