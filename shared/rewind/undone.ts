import { presentChange } from '../contract/present.js'
import { iso } from '../contract/problems.js'
import type { Change } from '../orders/order.js'
import { sortable } from '../store/format/keys.js'
import type { Entry } from '../wallets/entry.js'
import type { Period } from '../wallets/period.js'
import type { NewSorter, Sorter } from './sorted.js'

/** An entry, a change to an order, or a closing. Amounts are strings of minor units. */
export interface Undone {
  readonly at: string
  readonly type: string
  readonly actor: string
  readonly reference?: string
  readonly ledger?: string
  readonly wallet?: string
  readonly seq?: number
  readonly amount?: string
  readonly bookedOn?: string
  readonly counterparty?: string
  readonly ref?: string
  readonly key?: string
  readonly order?: string
  readonly id?: string
  readonly lines?: readonly { ledger: string; wallet: string; amount: string }[]
  readonly closedThrough?: string
}

/** What happened after the moment, in the order that it did. */
export class UndoneList {
  count = 0
  readonly #rows: Sorter<Undone>

  constructor(newSorter: NewSorter) {
    this.#rows = newSorter()
  }

  entry({ type, actor, reference, wallet, hold, amount, bookedOn, counterparty, key, order }: Entry): void {
    const { ledger, id, version: seq } = wallet
    const what = { amount: `${amount}`, bookedOn, counterparty, ref: hold?.ref, key, order: order ?? hold?.order }
    const row = { at: iso(wallet.at), type, actor, reference, ledger, wallet: id, seq, ...what }
    this.#add(['wallet', ledger, id, sortable(seq)], row)
  }

  change(order: string, change: Change): void {
    this.#add(['order', order, sortable(change.version)], { ...presentChange(change), actor: change.actor, order })
  }

  closing({ ledger, closedThrough, actor, reference, updatedAt }: Period): void {
    const row = { at: iso(updatedAt), type: 'period.closed', actor, reference, ledger, closedThrough }
    this.#add(['period', ledger, closedThrough], row)
  }

  rows(): AsyncIterable<Undone> {
    return this.#rows.rows()
  }

  #add(key: readonly string[], row: Undone): void {
    this.count++
    this.#rows.add([row.at, ...key], row)
  }
}
