import { type Item, walletOf } from '../store/format/keys.js'
import { RECEIPT } from '../store/format/wallet-items.js'
import type { WalletId } from '../wallets/wallet.js'
import type { Context } from './context.js'
import { runsOf, type Sorter } from './sorted.js'

/** A key goes if a wallet hadn't reached this version at the moment. */
export interface KeyFact {
  readonly key: Item
  readonly version: number
  /** It changed nothing, under a release that gave it no time. */
  readonly isUndated: boolean
}

/** Decides which idempotency keys were used by the moment. */
export class Keys {
  /** By commit: those that are undone, and then the undated keys that they may have written. */
  readonly #commits: Sorter<{ commit: string; key?: Item }>
  #isAnyUndated = false

  constructor(private readonly context: Context) {
    this.#commits = context.newSorter()
  }

  /** Gives the wallet to ask, if the key's own item can't tell. */
  add(key: Item): [WalletId, KeyFact] | undefined {
    const { at, seq, wallet, others } = RECEIPT.decode(key)
    if (at !== undefined) return void (this.context.isLater(at) && this.context.edits.remove(key))

    const own = walletOf(key)
    const [id, version] = seq === undefined && others?.[0] ? others[0] : [own.id, seq ?? wallet?.version ?? 0]
    return [
      { ...own, id },
      { key, version: version as number, isUndated: seq === undefined && !others },
    ]
  }

  addUndone({ commit = '' }: Item): void {
    this.#commits.add([commit, '0'], { commit })
  }

  judge({ key, version, isUndated }: KeyFact, reached: number): void {
    if (version > reached) this.context.edits.remove(key)
    else if (isUndated) {
      this.#isAnyUndated = true
      this.#commits.add([key.commit ?? '', '1'], { commit: key.commit ?? '', key })
    }
  }

  /** An undated key would make its undone atomic batch a conflict. Any other gives a reply that was true at the moment. */
  async finish(): Promise<void> {
    if (!this.#isAnyUndated) return
    for await (const [, rows] of runsOf(this.#commits.rows(), ({ commit }) => commit)) {
      let isUndone = false
      for await (const { key } of rows) {
        if (!key) isUndone = true
        else if (isUndone) this.context.edits.remove(key)
      }
    }
  }
}
