import type { Order } from '../orders/order.js'
import type { Entry } from '../wallets/entry.js'
import type { Refusal } from '../wallets/refusal.js'
import { presentEntry, presentOrder, presentProblem } from './present.js'

export interface OutgoingEvent {
  readonly detailType: string
  readonly detail: object
}

const event = (detailType: string, detail: object): OutgoingEvent => ({
  detailType,
  detail: { schemaVersion: 1, ...detail },
})

export function entryEvents(entry: Entry): OutgoingEvent[] {
  const types = entry.wallet.version === 1 ? ['wallet.created', entry.type] : [entry.type]
  return types.map((type) => event(type, presentEntry(entry)))
}

export const orderEvent = (order: Order): OutgoingEvent => event(order.event, presentOrder(order))

export const refusedEvent = (receiver: string, command: unknown, refusal: Refusal): OutgoingEvent =>
  event('command.refused', { receiver, command, problem: presentProblem(refusal) })
