import type { Entry } from '../wallets/entry.js'
import { withDeadlineIn } from '../wallets/expiring/funds.js'
import { accountOf, type Booked, bookedAfter, type Leg, signed, UNBOOKED } from '../wallets/legs.js'
import { SumByDayEnd } from './day-end.js'

/** Stands for all of a ledger's wallets together. No declared account can have this name. */
export const WALLETS = 'wallet:*'

export interface BookingDays {
  /** Left out, the period starts with the ledger. */
  readonly from?: string
  readonly through: string
}

export interface AccountTotals {
  /** Credits less debits, before the period. */
  opening: bigint
  debits: bigint
  credits: bigint
}

export const closingOf = ({ opening, debits, credits }: AccountTotals): bigint => opening + credits - debits

/** Wallets on either side of zero, which a balance sheet may not net. The total of those in debit is negative. */
export type WalletSides = Record<'inCredit' | 'inDebit', { count: number; total: bigint }>

const noWallets = (): WalletSides => ({ inCredit: { count: 0, total: 0n }, inDebit: { count: 0, total: 0n } })

function addWallet(sides: WalletSides, { balance }: Booked): void {
  if (balance === 0n) return
  const side = balance > 0n ? sides.inCredit : sides.inDebit
  side.count++
  side.total += balance
}

const blankWallet = () => ({ opening: UNBOOKED, closing: UNBOOKED, withDeadline: 0n })

/** One ledger's sums. It is given one wallet's entries at a time, in order, and keeps nothing of earlier wallets. */
export class LedgerTotals {
  readonly accounts = new Map<string, AccountTotals>()
  readonly openingWallets = noWallets()
  readonly closingWallets = noWallets()
  /** How many entries have legs in those totals. */
  entries = 0
  /** How many of them are booked in the period. */
  periodEntries = 0
  /** What was written off. The account `expired` may have other postings too, if the ledger declares it. */
  expired = 0n
  /** The funds that had a deadline when the last day ended. */
  readonly expiring: SumByDayEnd
  #wallet = blankWallet()

  constructor(
    /** As `UNIT/EXPONENT`. */
    readonly unit: string,
    private readonly days: BookingDays,
  ) {
    this.expiring = new SumByDayEnd(days.through)
  }

  add(entry: Entry): void {
    const wallet = this.#wallet
    const withDeadline = withDeadlineIn(entry.wallet)
    this.expiring.add(entry.wallet.at, withDeadline - wallet.withDeadline)
    wallet.withDeadline = withDeadline

    const { from = '', through } = this.days
    if (!entry.legs || entry.bookedOn > through) return
    const isEarlier = entry.bookedOn < from
    this.entries++
    if (isEarlier) wallet.opening = bookedAfter(wallet.opening, entry)
    else this.periodEntries++
    wallet.closing = bookedAfter(wallet.closing, entry)
    if (entry.type === 'wallet.expired') this.expired += entry.amount
    const own = accountOf(entry.wallet)
    for (const leg of entry.legs) this.#addLeg(leg.account === own ? WALLETS : leg.account, leg, isEarlier)
  }

  /** Gives the closing figures of the wallet whose entries have ended, unless nothing was booked to it by then. */
  endWallet(): Booked | undefined {
    const { opening, closing } = this.#wallet
    this.#wallet = blankWallet()
    addWallet(this.openingWallets, opening)
    addWallet(this.closingWallets, closing)
    return closing === UNBOOKED ? undefined : closing
  }

  #addLeg(account: string, leg: Leg, isEarlier: boolean): void {
    const totals = this.accounts.get(account) ?? { opening: 0n, debits: 0n, credits: 0n }
    this.accounts.set(account, totals)
    if (isEarlier) totals.opening += signed(leg)
    else totals[leg.side === 'credit' ? 'credits' : 'debits'] += leg.amount
  }
}
