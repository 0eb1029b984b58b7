import type { Command } from '../wallets/command.js'
import { type Notes, notesOf } from '../wallets/hold.js'
import type { Refusal } from '../wallets/refusal.js'
import type { Line, Order, OrderChange, OrderEvent } from './order.js'

export interface Step extends Notes {
  readonly actor: string
  readonly now: number
  /** The customer can't see the shop's metadata, and so may not overwrite it. */
  readonly byOwner?: boolean
}

export interface Stepped {
  /** The order as it should now stand, which is the same object when nothing has to change. */
  readonly order: Order
  /** What must be done to its holds in the same commit. */
  readonly commands?: readonly Command[]
  /** The line of its history, if that is stored apart. */
  readonly apart?: OrderChange
  /** It takes on new spending, which a frozen customer may not, even where none of it is the customer's money. */
  readonly spends?: boolean
}

export type OrderDecision = Refusal | Stepped

/** The hold that a line has or will have. */
export const holdOf = (order: Order, { ledger, wallet }: Line) => ({ ledger, wallet, ref: order.id })

/** The changes that the order's own item knows of. One made by a release that kept no history is known only if it is the latest. */
export function historyIn(order: Order): readonly OrderChange[] {
  const { history = [], lastApart = 0, version, event: type, updatedAt: at, updatedBy: actor } = order
  if (Math.max(history.at(-1)?.version ?? 0, lastApart) === version) return history
  // The order's notes are merged from all its steps, so only these are known to be this step's.
  const notes = version === 1 ? notesOf(order) : { reason: type === 'order.cancelled' ? order.reason : undefined }
  return [...history, { version, type, at, actor, ...notes }]
}

function next(order: Order, type: OrderEvent, fields: Partial<Order>, step: Step) {
  const { actor, now } = step
  const version = order.version + 1
  const stamps = { event: type, version, updatedBy: actor, updatedAt: now, partId: undefined, earlier: undefined }
  return {
    order: { ...order, ...stamps, ...fields, history: historyIn(order) },
    change: { version, type, at: now, actor, ...notesOf(step) },
  }
}

/** The order's notes, with a step's merged into them. Its `reference` stays the one that it was placed with. */
export function mergedNotes(order: Order, { reason = order.reason, metadata: added, byOwner }: Step): Notes {
  const merged = byOwner ? { ...added, ...order.metadata } : { ...order.metadata, ...added }
  return { reason, metadata: added ? merged : order.metadata }
}

/** One of the steps that an order takes at most once. Its own item keeps their history. */
export function advance(before: Order, type: OrderEvent, fields: Partial<Order>, step: Step): Order {
  const { order, change } = next(before, type, { ...mergedNotes(before, step), ...fields }, step)
  return { ...order, history: [...order.history, change] }
}

/** A step that an order may take many times. */
export function advanceApart(
  before: Order,
  type: OrderEvent,
  fields: Partial<Order>,
  step: Step,
  about: Pick<OrderChange, 'id' | 'lines' | 'payees'> = {},
): Required<Pick<Stepped, 'order' | 'apart'>> {
  const { order, change } = next(before, type, { ...fields, partId: about.id }, step)
  return { order: { ...order, lastApart: order.version }, apart: { ...change, ...about } }
}

/** For two changes in one commit, of which the stream shows only the second. */
export function following({ event, status, funds, updatedBy, partId }: Order, second: Order): Order {
  return { ...second, earlier: { event, status, funds, updatedBy, partId } }
}
