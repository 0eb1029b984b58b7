import { passed } from '../../wallets/checks.js'
import { type Notes, notesOf } from '../../wallets/hold.js'
import { isRefusal, refuse } from '../../wallets/refusal.js'
import type { Basket, Order } from '../order.js'
import { following, type OrderDecision, type Step } from '../step.js'
import { approve } from './approve.js'

export interface PlaceOrder extends Basket, Notes {
  readonly id: string
  readonly shipBy: number
  readonly approveBy?: number
  /** Approves it in the same commit. */
  readonly approve?: boolean
}

const HOUR = 3_600_000

/** A repeat is answered before the deadlines are checked, since it may come at any later time. */
export function place(existing: Order | undefined, command: PlaceOrder, terms: string, step: Step): OrderDecision {
  if (existing) return existing.terms === terms ? { order: existing } : refuse('ORDER_CONFLICT')

  const { actor, now } = step
  const { approve: atOnce, ...basket } = command
  const { shipBy, approveBy = Math.min(now + HOUR, shipBy), reserve = [] } = basket
  const refusal = passed(shipBy, now) ?? passed(approveBy, now)
  if (refusal) return refusal

  const stamps = { version: 1, actor, updatedBy: actor, createdAt: now, updatedAt: now, event: 'order.placed' as const }
  const order: Order = { ...basket, reserve, approveBy, status: 'pending', funds: 'none', ...stamps, terms }
  if (!atOnce) return { order }

  const approved = approve(order, { ...step, ...notesOf(basket) })
  return isRefusal(approved) ? approved : { ...approved, order: following(order, approved.order) }
}
