import { subjectOf } from '../audit/report.js'
import { iso } from '../contract/problems.js'
import { take } from '../store/dynamo/table.js'
import { UnreadableItem } from '../store/errors.js'
import { type Item, nameOf, sortable, walletOf } from '../store/format/keys.js'
import { asOpen, type OpenHold, ROW } from '../store/format/open-holds.js'
import { HOLD, WALLET } from '../store/format/wallet-items.js'
import type { Entry } from '../wallets/entry.js'
import type { Hold } from '../wallets/hold.js'
import { type WalletId, walletName } from '../wallets/wallet.js'
import type { Context } from './context.js'
import { Histories } from './histories.js'
import type { KeyFact, Keys } from './keys.js'
import { OpenList } from './open-holds.js'
import { runsOf, type Sorter } from './sorted.js'

/** `later` is an item that has changed since the moment, and `earlier` is what its history gives for it. */
interface Versions {
  readonly later?: Item
  readonly earlier?: Item
}

interface AboutWallet extends Versions {
  readonly unchanged?: { readonly version: number; readonly inline: readonly OpenHold[] }
  /** Some of its entries up to the moment. */
  readonly kept?: { readonly count: number; readonly last: number }
}

interface AboutHold extends Versions {
  readonly open?: OpenHold
  readonly row?: Item
}

/** They sort by wallet and then by `part`: the wallet's own, each hold's, and the keys'. */
type Fact = { readonly name: string; readonly part: string } & AboutWallet & AboutHold & Partial<KeyFact>

const [OWN, HOLDS, KEYS] = ['0', '1', '2']

/** Rewinds each wallet with its holds, its rows and its keys, which a scan meets in no order. */
export class Wallets {
  readonly #facts: Sorter<Fact>
  readonly #histories: Histories
  /** A scan gives a wallet's entries together, so one fact stands for many. */
  #kept?: { id: WalletId; count: number; last: number }

  constructor(
    private readonly context: Context,
    private readonly keys: Keys,
    /** Is told of every hold as it was at the moment. */
    private readonly onHold: (id: WalletId, hold: Hold) => void,
  ) {
    this.#facts = context.newSorter()
    this.#histories = new Histories(context)
  }

  addWallet(item: Item): void {
    const { wallet, open } = WALLET.decode(item)
    const id = walletOf(item)
    if (this.context.isLater(wallet.at)) {
      this.#add(id, OWN, { later: item })
      this.#histories.want(id)
    } else this.#add(id, OWN, { unchanged: { version: wallet.version, inline: open.inline } })
  }

  addKept({ wallet }: Entry): void {
    if (this.#kept?.id.id !== wallet.id || this.#kept.id.ledger !== wallet.ledger) this.#flushKept()
    const { count = 0, last = 0 } = this.#kept ?? {}
    this.#kept = { id: wallet, count: count + 1, last: Math.max(last, wallet.version) }
  }

  addHold(item: Item): void {
    const { isLater, edits } = this.context
    const [id, hold] = [walletOf(item), HOLD.decode(item)]
    if (isLater(hold.createdAt)) edits.remove(item)
    else if (isLater(hold.updatedAt)) {
      this.#add(id, HOLDS + hold.ref, { later: item })
      this.#histories.want(id, hold.ref)
    } else {
      this.onHold(id, hold)
      if (hold.status === 'active') this.#add(id, HOLDS + hold.ref, { open: asOpen(hold) })
    }
  }

  addRow(row: Item): void {
    this.#add(walletOf(row), HOLDS + ROW.decode(row)[0], { row })
  }

  addKey(item: Item): void {
    const [id, fact] = this.keys.add(item) ?? []
    if (id && fact) this.#add(id, KEYS, fact)
  }

  async finish(onEntries: (count: number) => void): Promise<void> {
    this.#flushKept()
    await this.#histories.read({
      wallet: (id, earlier) => this.#add(id, OWN, { earlier }),
      hold: (id, earlier, seq) => this.#add(id, HOLDS + earlier.sk, { earlier }, seq),
      entries: onEntries,
    })
    for await (const [name, facts] of runsOf(this.#facts.rows(), (fact) => fact.name))
      await this.#rewind(walletOf({ pk: `#${name}`, sk: '' }), facts)
  }

  #add(id: WalletId, part: string, fact: Partial<Fact>, seq = 0): void {
    const name = walletName(id)
    this.#facts.add([name, part, sortable(seq)], { name, part, ...fact })
  }

  #flushKept(): void {
    if (!this.#kept) return
    const { id, ...kept } = this.#kept
    this.#add(id, OWN, { kept })
    this.#kept = undefined
  }

  async #rewind(id: WalletId, facts: AsyncIterable<Fact>): Promise<void> {
    const { edits, encoding } = this.context
    let own = this.#ownOf(id, [])
    for await (const [part, ofPart] of runsOf(facts, (fact) => fact.part)) {
      if (part === OWN) own = this.#ownOf(id, await take(ofPart))
      else if (part === KEYS) for await (const fact of ofPart) this.keys.judge(fact as KeyFact, own.version)
      else await this.#rewindHold(id, ofPart, own.list)
    }
    const { later, earlier, rebuilt, list } = own
    if (!later) return
    if (!earlier || !rebuilt) edits.remove(later)
    else edits.restore(later, WALLET.encode(later, { ...rebuilt, open: list.open }, encoding(earlier.commit as string)))
  }

  #ownOf(id: WalletId, facts: Iterable<AboutWallet>) {
    let known: AboutWallet = {}
    let [count, last] = [0, 0]
    for (const fact of facts) {
      known = { ...known, ...fact }
      count += fact.kept?.count ?? 0
      last = Math.max(last, fact.kept?.last ?? 0)
    }
    const { later, earlier, unchanged } = known
    const rebuilt = later && earlier && WALLET.decode(earlier)
    const version = unchanged?.version ?? rebuilt?.wallet.version ?? 0
    if (count !== version || last !== version) {
      throw new UnreadableItem(
        `The history of ${subjectOf(id)} isn't whole at ${iso(this.context.to)}: it has ${count} of ` +
          `${Math.max(last, version)} entries, and its wallet counts ${version}. Rewind to an earlier time, or restore another.`,
      )
    }
    const inline = later ? WALLET.decode(later).open.inline : (unchanged?.inline ?? [])
    return { later, earlier, rebuilt, version, list: new OpenList(this.context, id, inline, rebuilt?.wallet) }
  }

  async #rewindHold(id: WalletId, facts: AsyncIterable<AboutHold>, list: OpenList): Promise<void> {
    let known: AboutHold = {}
    const rows: Item[] = []
    for await (const fact of facts) {
      known = { ...known, ...fact }
      if (fact.row) rows.push(fact.row)
    }
    const { later, earlier, open } = known
    list.add(later ? this.#restoreHold(id, later, earlier) : open, rows)
  }

  /** Gives it if it was open. */
  #restoreHold(id: WalletId, later: Item, earlier: Item | undefined): OpenHold | undefined {
    if (!earlier) throw new UnreadableItem(`No entry records how ${nameOf(later)} was placed.`)
    const hold = HOLD.decode(earlier)
    this.context.edits.restore(later, earlier)
    this.onHold(id, hold)
    return hold.status === 'active' ? asOpen(hold) : undefined
  }
}
