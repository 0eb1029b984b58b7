import { formatAmount } from '../../../../shared/client/amounts.js'
import { type BalanceRow, type Balances, sumOf, unexpiredSumOf } from './balances.js'
import { BadRow } from './cells.js'
import { type HoldRow, stillHeld } from './hold-rows.js'
import type { Problem, Sources } from './reader.js'

export const ONLY_LASTING =
  'A partly captured hold takes only funds that last. To hold others, write a finished sale, and the rest under another ref.'

interface Funds {
  /** With what has expired, since an earlier run may have placed a hold while that was good. */
  readonly all: bigint
  readonly good: bigint
  readonly lasting: bigint
}

/** Whether each wallet's balance covers its holds, as they are read. */
export class Cover {
  /** By wallet, the first hold that its rows can't cover today. An earlier import, or other funds, still may. */
  readonly shortfalls = new Map<string, Omit<Problem, 'file'>>()
  readonly #held = new Map<BalanceRow, bigint>()
  readonly #heldOfLasting = new Map<BalanceRow, bigint>()
  /** Of the wallets with several rows, which would be slow to add up for each hold. */
  readonly #funds = new Map<BalanceRow, Funds>()

  constructor(
    private readonly balances: Balances,
    private readonly sources: Sources,
  ) {}

  /** `owner` is its wallet's first row. */
  take(row: HoldRow, owner: BalanceRow): void {
    const rest = stillHeld(row, this.sources.now)
    if (rest === 0n) return
    const { wallet, line } = row
    const show = (amount: bigint) => formatAmount(amount, this.sources.exponent)
    const { all, good, lasting } = this.#fundsOf(owner)

    const total = (this.#held.get(owner) ?? 0n) + rest
    const above = (funds: string) => `The holds of ${wallet} come to ${show(total)}, above ${funds}.`
    if (total > all) throw new BadRow(above(`its balance of ${show(all)}`))
    this.#held.set(owner, total)

    if (this.shortfalls.has(wallet)) return
    if (total > good) {
      this.shortfalls.set(wallet, { line, cause: above(`the ${show(good)} of its balance that hasn't expired`) })
    } else if (row.captured > 0n && lasting < good) {
      const needed = (this.#heldOfLasting.get(owner) ?? 0n) + rest
      this.#heldOfLasting.set(owner, needed)
      if (needed <= lasting) return
      const cause = `The partly captured holds of ${wallet} need ${show(needed)}, and only ${show(lasting)} lasts.`
      this.shortfalls.set(wallet, { line, cause: `${cause} ${ONLY_LASTING}` })
    }
  }

  #fundsOf(owner: BalanceRow): Funds {
    const known = this.#funds.get(owner)
    if (known) return known
    const rows = this.balances.rowsOf(owner.wallet)
    const funds = {
      all: sumOf(rows),
      good: unexpiredSumOf(rows, this.sources.now),
      lasting: sumOf(rows.filter((row) => row.expiresAt === undefined)),
    }
    if (rows.length > 1) this.#funds.set(owner, funds)
    return funds
  }
}
