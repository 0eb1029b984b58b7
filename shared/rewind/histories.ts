import { groupsOf } from '../audit/inspector.js'
import { contentOf } from '../audit/item-checks.js'
import { type DayIndex, indexAfter } from '../store/format/day-runs.js'
import { holdKey, type Item, walletKey } from '../store/format/keys.js'
import { NO_OPEN_HOLDS } from '../store/format/open-holds.js'
import { HOLD, WALLET } from '../store/format/wallet-items.js'
import { type Wallet, type WalletId, walletName } from '../wallets/wallet.js'
import type { Context } from './context.js'
import { inBatches, runsOf, type Sorter } from './sorted.js'

/** Takes the items that a history gives. */
export interface Found {
  /** As it was at the moment, but with no list of open holds. */
  wallet(id: WalletId, item: Item): void
  /** Each state that a wanted hold had up to the moment. */
  hold(id: WalletId, item: Item, seq: number): void
  entries(count: number): void
}

interface Wanted {
  readonly id: WalletId
  readonly refs: Set<string>
}

const WALLETS_AT_ONCE = 500

/** Reads the entries of the wallets that have changed since the moment. Each has a copy of its wallet and its hold. */
export class Histories {
  readonly #wanted: Sorter<{ id: WalletId; ref?: string }>

  constructor(private readonly context: Context) {
    this.#wanted = context.newSorter()
  }

  want(id: WalletId, ref?: string): void {
    this.#wanted.add([walletName(id)], { id, ref })
  }

  async read(found: Found): Promise<void> {
    for await (const batch of inBatches(this.#wallets(), WALLETS_AT_ONCE)) {
      const sized = batch.map(async (wanted) => {
        const stored = await this.context.inspector.get<'wallet'>(walletKey(wanted.id))
        return { ...wanted, last: stored ? contentOf(stored).wallet.version : 0 }
      })
      for (const group of groupsOf(await Promise.all(sized), ({ last }) => last))
        await Promise.all(group.map((each) => this.#fold(each, each.last, found)))
    }
  }

  async *#wallets(): AsyncGenerator<Wanted> {
    for await (const [, rows] of runsOf(this.#wanted.rows(), ({ id }) => walletName(id))) {
      let wanted: Wanted | undefined
      for await (const { id, ref } of rows) {
        wanted ??= { id, refs: new Set() }
        if (ref !== undefined) wanted.refs.add(ref)
      }
      yield wanted as Wanted
    }
  }

  async #fold({ id, refs }: Wanted, last: number, found: Found): Promise<void> {
    const { inspector, isLater, encoding } = this.context
    let latest: { wallet: Wallet; commit: string; latestFrom: number } | undefined
    let index: DayIndex = {}
    for await (const item of inspector.history(id, last)) {
      const [entry, { commit }] = [contentOf(item), item]
      const { wallet, hold } = entry
      if (isLater(wallet.at)) break
      latest = { wallet, commit, latestFrom: latest?.commit === commit ? latest.latestFrom : wallet.version }
      index = indexAfter(index, entry)
      if (hold && refs.has(hold.ref))
        found.hold(id, HOLD.encode(holdKey(id, hold.ref), hold, encoding(commit)), wallet.version)
      found.entries(1)
    }
    if (!latest) return
    const stored = { ...latest, ...index, open: NO_OPEN_HOLDS }
    found.wallet(id, WALLET.encode(walletKey(id), stored, encoding(latest.commit)))
  }
}
