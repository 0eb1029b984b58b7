import type { Parties } from '../../contract/permissions.js'
import type { OrderChange } from '../../orders/order.js'
import { dueAt, ledgersOf, type Order, partiesOf } from '../../orders/order.js'
import { UnreadableItem } from '../errors.js'
import { type Codec, extendTrail, seal, unitOf, unseal, wrongUnit } from './envelope.js'
import { due, type Item, referenced, sortable } from './keys.js'
import { packChange, packOrder, unpackChange, unpackOrder } from './packed-order.js'

/** It says whose the order is, as far as that can be read, so that only those who may see the order learn of the fault. */
export class UnreadableOrder extends UnreadableItem {
  constructor(
    { message, cause }: Error,
    readonly parties: Parties,
  ) {
    super(message, { cause })
  }
}

/** Format 1 would settle such an order whole and pay nobody, publish one of its two changes, or lose a reference. */
const formatOf = ({ parts, payees, earlier, reference, history }: Order) =>
  parts || payees || earlier || reference || history?.some((step) => step.reference) ? 2 : 1

export const CHANGE: Codec<OrderChange> = {
  encode: (key, change, { commit }) => seal(key, { commit, format: 2 }, packChange(change)),
  decode: (item) => unseal(item, unpackChange),
}

/** The unit that each of an order's ledgers is stored in. */
export function unitsIn(item: Item, order: Order): Map<string, string | undefined> {
  // A unit's own name may have a comma, but only its end has an exponent.
  const units = item.unit?.split(/(?<=\/\d+), /) ?? []
  return new Map(ledgersOf(order).map((ledger, at) => [ledger, units[at]]))
}

/** A ledger that has left the configuration keeps its stored unit, so that old orders stay readable. */
export const ORDER: Codec<Order> = {
  encode(key, order, { commit, ledgers, previous }) {
    const storedUnit = (ledger: string) => previous && unitsIn(previous, ORDER.decode(previous)).get(ledger)
    const envelope = {
      commit: extendTrail(previous, commit),
      unit: ledgersOf(order)
        .map((ledger) => unitOf(ledgers, ledger) ?? storedUnit(ledger))
        .join(', '),
      format: formatOf(order),
      version: order.version,
      customer: order.customer,
      placed: `${sortable(order.createdAt)}#${order.id}`,
    }
    const indexed = { ...due(key, dueAt(order)), ...referenced(key, order.reference, order.createdAt) }
    return seal(key, { ...envelope, ...indexed }, packOrder(order))
  },

  decode(item, ledgers = {}) {
    let order: Order
    try {
      order = unseal(item, unpackOrder)
    } catch (error) {
      throw new UnreadableOrder(error as Error, { customer: item.customer })
    }
    for (const [ledger, stored] of unitsIn(item, order)) {
      const configured = unitOf(ledgers, ledger) ?? stored
      if (stored !== configured) throw new UnreadableOrder(wrongUnit(item.pk, stored, configured), partiesOf(order))
    }
    return order
  },
}
