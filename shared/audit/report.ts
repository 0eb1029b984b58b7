import { withDeadlineIn } from '../wallets/expiring/funds.js'
import type { Hold } from '../wallets/hold.js'
import type { Wallet, WalletId } from '../wallets/wallet.js'

/** `earmark audit --help` says what each means. */
export type FindingCode =
  | 'UNREADABLE'
  | 'UNIT'
  | 'INDEX'
  | 'GAP'
  | 'COUNTER'
  | 'TIME'
  | 'LEGS'
  | 'TOTALS'
  | 'WALLET'
  | 'HOLD'
  | 'OPEN_HOLDS'
  | 'KEY'
  | 'ORPHAN'
  | 'CLEARING'
  | 'BUDGET'
  | 'ALERT'
  | 'ORDER'
  | 'BOOKS'
  | 'REWIND'

export interface Finding {
  readonly code: FindingCode
  /** Such as `usd/ada entry 3` or `order o1`. */
  readonly subject: string
  readonly detail: string
}

/** Sums over wallets, each as it was when it was read. */
export interface LedgerTotals {
  readonly ledger: string
  /** As `UNIT/EXPONENT`. */
  unit: string
  wallets: number
  entries: number
  balance: bigint
  held: bigint
  owed: bigint
  /** The part of `balance` that has a deadline, if any has. */
  expiring?: bigint
}

export interface OldHold {
  readonly wallet: WalletId
  readonly hold: Hold
}

export interface AuditReport {
  /** The first that were found, of `findingCount`. */
  readonly findings: readonly Finding[]
  readonly findingCount: number
  /** The oldest, of `oldHoldCount`. They are no findings. */
  readonly oldHolds: readonly OldHold[]
  readonly oldHoldCount: number
  readonly ledgers: readonly LedgerTotals[]
  readonly items: number
  readonly orders: number
}

export const subjectOf = ({ ledger, id }: WalletId, part?: string): string => `${ledger}/${id}${part ? ` ${part}` : ''}`

/** Collects a report. Its lists have a bound, and its counts go on past it. */
export class Reporter {
  items = 0
  orders = 0
  readonly #findings: Finding[] = []
  #findingCount = 0
  #oldHolds: OldHold[] = []
  #oldHoldCount = 0
  readonly #ledgers = new Map<string, LedgerTotals>()

  constructor(
    private readonly most: number,
    /** An active hold placed before this time is old. */
    private readonly oldBefore: number,
  ) {}

  find(code: FindingCode, subject: string, detail: string): void {
    if (++this.#findingCount <= this.most) this.#findings.push({ code, subject, detail })
  }

  addWallet(wallet: Wallet, unit = ''): void {
    const { ledger, version, balance, held, owed } = wallet
    const totals: LedgerTotals = this.#ledgers.get(ledger) ?? {
      ledger,
      unit,
      wallets: 0,
      entries: 0,
      balance: 0n,
      held: 0n,
      owed: 0n,
    }
    this.#ledgers.set(ledger, totals)
    totals.wallets++
    totals.entries += version
    totals.balance += balance
    totals.held += held
    totals.owed += owed
    if (withDeadlineIn(wallet) > 0n) totals.expiring = (totals.expiring ?? 0n) + withDeadlineIn(wallet)
  }

  addHold({ ledger, id }: WalletId, hold: Hold): void {
    if (hold.status !== 'active' || hold.createdAt >= this.oldBefore) return
    this.#oldHoldCount++
    if (this.#oldHolds.push({ wallet: { ledger, id }, hold }) > 2 * this.most) this.#oldHolds = this.#oldest()
  }

  finish(): AuditReport {
    return {
      findings: this.#findings,
      findingCount: this.#findingCount,
      oldHolds: this.#oldest(),
      oldHoldCount: this.#oldHoldCount,
      ledgers: [...this.#ledgers.values()].sort((a, b) => (a.ledger < b.ledger ? -1 : 1)),
      items: this.items,
      orders: this.orders,
    }
  }

  #oldest(): OldHold[] {
    return this.#oldHolds.sort((a, b) => a.hold.createdAt - b.hold.createdAt).slice(0, this.most)
  }
}

const withDigits = (_: string, value: unknown) => (typeof value === 'bigint' ? `${value}` : value)

const shown = (value: unknown) =>
  typeof value === 'bigint' ? `${value}` : (JSON.stringify(value, withDigits) ?? 'absent')

/** The fields of `expected` in which `actual` differs, as `balance is 5, not 7`. Empty when there are none. */
export function differences<T extends object>(actual: T, expected: Partial<T>): string {
  return (Object.keys(expected) as (keyof T & string)[])
    .filter((name) => actual[name] !== expected[name] && shown(actual[name]) !== shown(expected[name]))
    .map((name) => `${name} is ${shown(actual[name])}, not ${shown(expected[name])}`)
    .join('; ')
}
