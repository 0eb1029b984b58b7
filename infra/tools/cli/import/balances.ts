export interface BalanceRow {
  readonly line: number
  readonly wallet: string
  /** Includes what is held. Below zero, it is owed. */
  readonly balance: bigint
  /** Left out, it lasts. */
  readonly expiresAt?: number
}

/** One wallet's rows, a row for each deadline. */
export type WalletRows = readonly [BalanceRow, ...BalanceRow[]]

export const hasExpired = ({ expiresAt }: BalanceRow, now: number): boolean =>
  expiresAt !== undefined && expiresAt <= now

export const sumOf = (rows: readonly BalanceRow[]): bigint => rows.reduce((sum, { balance }) => sum + balance, 0n)

export const unexpiredSumOf = (rows: readonly BalanceRow[], now: number): bigint =>
  sumOf(rows.filter((row) => !hasExpired(row, now)))

/** Checked rows, by wallet and deadline. Most wallets have one row, and take no more memory than that. */
export class Balances implements Iterable<WalletRows> {
  readonly #first = new Map<string, BalanceRow>()
  readonly #further = new Map<string, Map<number | undefined, BalanceRow>>()
  rowCount = 0

  get walletCount(): number {
    return this.#first.size
  }

  wallets(): Iterable<string> {
    return this.#first.keys()
  }

  firstOf(wallet: string): BalanceRow | undefined {
    return this.#first.get(wallet)
  }

  find(wallet: string, expiresAt: number | undefined): BalanceRow | undefined {
    const first = this.#first.get(wallet)
    return first?.expiresAt === expiresAt ? first : this.#further.get(wallet)?.get(expiresAt)
  }

  add(row: BalanceRow): void {
    const { wallet, expiresAt } = row
    this.rowCount++
    if (!this.#first.has(wallet)) this.#first.set(wallet, row)
    else this.#further.set(wallet, (this.#further.get(wallet) ?? new Map()).set(expiresAt, row))
  }

  rowsOf(wallet: string): readonly BalanceRow[] {
    const first = this.#first.get(wallet)
    return first ? this.#rowsFrom(first) : []
  }

  *[Symbol.iterator](): Iterator<WalletRows> {
    for (const first of this.#first.values()) yield this.#rowsFrom(first)
  }

  #rowsFrom(first: BalanceRow): WalletRows {
    return [first, ...(this.#further.get(first.wallet)?.values() ?? [])]
  }
}
