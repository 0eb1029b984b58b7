import type { Command } from '../../wallets/command.js'
import { notesOf } from '../../wallets/hold.js'
import { isMoney, lineIn, type OrderLine, progressOf, withProgress } from '../lines.js'
import { isUnfinished, type Order, type OrderChange } from '../order.js'
import { advance, advanceApart, holdOf, type Step, type Stepped } from '../step.js'

/** What a charge needs to know of the shipping. */
export type Shipping = Pick<OrderChange, 'type' | 'id' | 'lines' | 'payees' | 'reason' | 'metadata' | 'reference'>

export interface Finish extends Step {
  /** The oldest shipment that is still to be charged, if there is one. */
  readonly shipment?: OrderChange
  /** The day of that shipping, in each ledger where it is earlier than today and its books are still open. */
  readonly bookedOn?: ReadonlyMap<string, string>
}

/** When the next thing to be charged was shipped. */
export const nextShippedAt = (order: Order): number | undefined =>
  order.unsettled?.[0]?.[1] ?? (isUnfinished(order) ? order.shippedAt : undefined)

/** Whether it would take more than one call of `finish` to leave nothing to do. */
export function takesSeveralSteps({ status, unsettled = [], history }: Order): boolean {
  // A cancel and a `ship` are settled after the shipments. A shipment that ends the order is one of them.
  const endsApart = status === 'shipped' && !history?.some(({ type }) => type === 'order.shipped')
  return unsettled.length > (status === 'approved' || endsApart ? 1 : 0)
}

/**
 * Takes the next step towards holds that match the order: the oldest shipment's charge or, after the last, the end.
 * It acts on what is stored alone, so a forged, early or repeated event does nothing.
 */
export function finish(order: Order, step: Finish): Stepped {
  const { shipment } = step
  if (shipment) return settle(order, shipment, step)
  if (!isUnfinished(order)) return { order }

  const { reason, metadata, payees, shippedAt } = order
  const { reference } = order.history?.find(({ type }) => type === `order.${order.status}`) ?? {}
  if (shippedAt !== undefined)
    return settle(order, { type: 'order.shipped', reason, metadata, reference, payees }, step)
  return {
    order: advance(order, 'order.released', { funds: 'released' }, step),
    commands: openLines(order).map((line) => ({ op: 'release', ...holdOf(order, line), reason, reference })),
  }
}

const openLines = (order: Order): OrderLine[] => progressOf(order).filter(({ amount, settled }) => settled < amount)

function settle(order: Order, shipping: Shipping, step: Finish): Stepped {
  const { type, id, lines: named, reason, reference } = shipping
  const isLast = type === 'order.shipped'
  const lines = openLines(order).map((line) => {
    const amount = isLast ? line.shipped - line.settled : (lineIn(named, line)?.amount ?? 0n)
    return { ...line, amount, final: isLast || line.settled + amount === line.amount }
  })

  const commands = lines.flatMap(({ amount, final, ...line }): Command[] => {
    const hold = holdOf(order, { ...line, amount })
    if (amount === 0n) return isLast ? [{ op: 'release', ...hold, reason, reference }] : []
    const bookedOn = step.bookedOn?.get(line.ledger)
    const payees = isMoney(order, { ...line, amount }) ? shipping.payees : undefined
    return [{ op: 'capture', ...hold, amount, final, payees, ...notesOf(shipping), bookedOn }]
  })

  const [, ...later] = order.unsettled ?? []
  const fields = {
    progress: order.progress && withProgress(order, 'settled', lines),
    unsettled: later.length > 0 ? later : undefined,
  }
  if (!isLast) return { ...advanceApart(order, 'order.parcel_settled', fields, step, { id }), commands }
  return {
    order: advance(order, 'order.settled', { ...fields, funds: 'settled', payees: undefined, partId: id }, step),
    commands,
  }
}
