import { contentOf } from '../audit/item-checks.js'
import { withWaits } from '../orders/operations/settle.js'
import type { Change } from '../orders/order.js'
import { take } from '../store/dynamo/table.js'
import { changeKey, type Item, idOf, sortable } from '../store/format/keys.js'
import type { StoredOrder } from '../store/format/order-history.js'
import { CHANGE, ORDER } from '../store/format/order-items.js'
import type { Entry } from '../wallets/entry.js'
import type { Hold } from '../wallets/hold.js'
import type { Paid } from '../wallets/payees/party.js'
import type { WalletId } from '../wallets/wallet.js'
import { type Context, REWIND_COMMIT } from './context.js'
import { type HeldLine, OrderAt } from './order-at.js'
import { inBatches, runsOf, type Sorter } from './sorted.js'

/** An order that may not be as it was, since an earlier release didn't record enough about it. */
export interface Inexact {
  readonly order: string
  readonly detail: string
}

/** The item of an order that has changed since the moment comes first. */
interface Fact {
  readonly id: string
  readonly later?: Item
  readonly hold?: Omit<HeldLine, 'amount'> & { readonly amount: string }
  /** Where the shares that one entry passed on are waiting. */
  readonly waiting?: readonly Pick<Paid, 'wallet' | 'waits'>[]
}

const ORDERS_AT_ONCE = 100

export class Orders {
  inexactCount = 0
  readonly inexact: Sorter<Inexact>
  readonly #facts: Sorter<Fact>

  constructor(private readonly context: Context) {
    this.inexact = context.newSorter()
    this.#facts = context.newSorter()
  }

  addOrder(item: Item): void {
    const { to, isLater, edits, undone } = this.context
    const { order, history } = ORDER.decode(item)
    const { id, createdAt, actor } = order
    // So that a run which follows a killed one names it too.
    if (item.rewoundTo === to && item.doubts) this.#name(id, item.doubts)
    if (!isLater(order.updatedAt)) return

    for (const change of history) if (isLater(change.at)) undone.change(id, change)
    if (isLater(createdAt)) {
      // Release 0.1.0 kept no history.
      if (history[0]?.version !== 1) undone.change(id, { version: 1, type: 'order.placed', at: createdAt, actor })
      edits.remove(item)
    } else this.#facts.add([id, '0'], { id, later: item })
  }

  addChange(item: Item): void {
    const { isLater, edits, undone } = this.context
    const change = CHANGE.decode(item)
    if (!isLater(change.at)) return
    undone.change(idOf(item), change)
    edits.remove(item)
  }

  addHold({ ledger, id: wallet }: WalletId, { order: id, status, amount, captured, createdAt, actor }: Hold): void {
    if (id === undefined) return
    // An amendment that lowers a line to what has shipped releases its hold.
    const hold = { ledger, wallet, amount: `${status === 'released' ? captured : amount}`, createdAt, actor }
    this.#facts.add([id, '1', sortable(createdAt), ledger, wallet], { id, hold })
  }

  addKept({ type, order: id, payees, wallet }: Entry): void {
    if (type !== 'wallet.passed_on' || id === undefined) return
    const waiting = payees?.flatMap((share) => (share.waits ? [{ wallet: share.wallet, waits: share.waits }] : []))
    if (waiting?.length) this.#facts.add([id, '2', sortable(wallet.version)], { id, waiting })
  }

  async finish(): Promise<void> {
    for await (const batch of inBatches(this.#changed(), ORDERS_AT_ONCE))
      await Promise.all(batch.map(([later, facts]) => this.#rewind(later, facts)))
  }

  async *#changed(): AsyncGenerator<[Item, Fact[]]> {
    for await (const [, facts] of runsOf(this.#facts.rows(), ({ id }) => id)) {
      const [first] = await take(facts, 1)
      if (first?.later) yield [first.later, await take(facts)]
    }
  }

  async #rewind(item: Item, facts: readonly Fact[]): Promise<void> {
    const { to, edits, encoding } = this.context
    const later = ORDER.decode(item)
    const holds = facts.flatMap(({ hold }) => (hold ? [{ ...hold, amount: BigInt(hold.amount) }] : []))
    const { stored, doubts } = new OrderAt(later, await this.#changesApart(later), holds, to)
    const waiting = facts.reduce((each, fact) => withWaits(each, { payees: fact.waiting }), stored)

    const after = { ...ORDER.encode(item, waiting, encoding(REWIND_COMMIT, item)), rewoundTo: to }
    const detail = doubts.join(' ')
    if (detail) this.#name(later.order.id, detail)
    edits.restore(item, detail ? { ...after, doubts: detail } : after)
  }

  async #changesApart({ order, history, lastApart = 0 }: StoredOrder): Promise<Change[]> {
    const versions = Array.from({ length: lastApart }, (_, at) => at + 1)
    const apart = versions.filter((version) => !history.some((change) => change.version === version))
    const found = await Promise.all(
      apart.map((each) => this.context.inspector.get<'change'>(changeKey(order.id, each))),
    )
    return found.flatMap((each) => (each ? [contentOf(each)] : []))
  }

  #name(order: string, detail: string): void {
    this.inexactCount++
    this.inexact.add([order], { order, detail })
  }
}
