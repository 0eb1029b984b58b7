import { advance, isUnfinished, type Order, type Step } from '../order.js'

/** Acts on the stored status alone, so a forged, early or repeated event does nothing. */
export function finish(order: Order, step: Step): Order {
  if (!isUnfinished(order)) return order

  return order.status === 'shipped'
    ? advance(order, 'order.settled', { funds: 'settled' }, step)
    : advance(order, 'order.released', { funds: 'released' }, step)
}
