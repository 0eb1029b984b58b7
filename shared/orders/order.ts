import { isDue, type Notes } from '../wallets/hold.js'
import type { Refusal } from '../wallets/refusal.js'

export const ORDER_STATUSES = ['pending', 'approved', 'shipped', 'cancelled'] as const
export const ORDER_FUNDS = ['none', 'held', 'settled', 'released'] as const
export const ORDER_EVENTS = [
  'order.placed',
  'order.approved',
  'order.shipped',
  'order.cancelled',
  'order.extended',
  'order.settled',
  'order.released',
] as const
export type OrderEvent = (typeof ORDER_EVENTS)[number]

export interface Line {
  readonly ledger: string
  readonly wallet: string
  readonly amount: bigint
}

export interface Basket {
  readonly customer: string
  readonly ledger: string
  readonly total: bigint
  readonly reserve?: readonly Line[]
}

export interface Order extends Basket, Notes {
  readonly id: string
  readonly reserve: readonly Line[]
  readonly status: (typeof ORDER_STATUSES)[number]
  readonly funds: (typeof ORDER_FUNDS)[number]
  readonly approveBy: number
  readonly shipBy: number
  readonly version: number
  /** Who placed it. */
  readonly actor: string
  /** Who made its latest change. */
  readonly updatedBy: string
  readonly createdAt: number
  readonly updatedAt: number
  readonly shippedAt?: number
  /** Its latest change, which the stream publishes. */
  readonly event: OrderEvent
  /** The fingerprint of the body that it was placed with. */
  readonly terms: string
}

export interface Step extends Notes {
  readonly actor: string
  readonly now: number
  /** The customer can't see the shop's metadata, and so may not overwrite it. */
  readonly byOwner?: boolean
}

/** The order as it should now stand, which is the same object when nothing has to change. */
export type OrderDecision = Refusal | Order

/** Every wallet that the order holds funds in. */
export const linesOf = ({ customer, ledger, total, reserve = [] }: Basket): readonly Line[] =>
  total > 0n ? [{ ledger, wallet: customer, amount: total }, ...reserve] : reserve

export const ledgersOf = ({ ledger, reserve = [] }: Basket): string[] => [
  ...new Set([ledger, ...reserve.map((line) => line.ledger)]),
]

export function deadlineOf(order: Order): number | undefined {
  if (order.status === 'pending') return order.approveBy
  if (order.status === 'approved') return order.shipBy
}

export const isOverdue = (order: Order, now: number): boolean => isDue(deadlineOf(order), now)

/** Shipped or cancelled, with its funds still held. */
export const isUnfinished = (order: Order): boolean => order.funds === 'held' && order.status !== 'approved'

/** How long an ended order waits for its event before the sweeper finishes it. */
const EVENT_PATIENCE = 5 * 60_000

/** When the sweeper should look at it. */
export const dueAt = (order: Order): number | undefined =>
  isUnfinished(order) ? order.updatedAt + EVENT_PATIENCE : deadlineOf(order)

export function advance(order: Order, event: OrderEvent, change: Partial<Order>, step: Step): Order {
  const { actor, now, reason = order.reason, metadata: added, byOwner } = step
  const merged = byOwner ? { ...added, ...order.metadata } : { ...order.metadata, ...added }
  const metadata = added ? merged : order.metadata
  return { ...order, ...change, event, reason, metadata, version: order.version + 1, updatedBy: actor, updatedAt: now }
}
