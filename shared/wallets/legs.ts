import { available, smaller, type Wallet, type WalletId } from './wallet.js'

export interface Leg {
  readonly account: string
  readonly side: 'debit' | 'credit'
  readonly amount: bigint
}

export const CASH = 'cash'
export const SETTLEMENT = 'settlement'
export const RECEIVABLE = 'receivable'
export const CLEARING = 'clearing'
export const EXPIRED = 'expired'

export const accountOf = (wallet: Pick<WalletId, 'id'>): string => `wallet:${wallet.id}`

export const isWalletAccount = (account: string): boolean => account.startsWith('wallet:')

export const move = (amount: bigint, { from, to }: { from: string; to: string }): Leg[] => [
  { account: from, side: 'debit', amount },
  { account: to, side: 'credit', amount },
]

/** Takes `covered` out of held funds and `uncovered` out of what is available. What can't be paid is owed. */
export function bill(wallet: Wallet, { covered, uncovered, to }: { covered: bigint; uncovered: bigint; to: string }) {
  const paid = available(wallet) > 0n ? smaller(uncovered, available(wallet)) : 0n
  const legs: Leg[] = [
    { account: accountOf(wallet), side: 'debit', amount: covered + paid },
    { account: RECEIVABLE, side: 'debit', amount: uncovered - paid },
    { account: to, side: 'credit', amount: covered + uncovered },
  ]
  return legs.filter((leg) => leg.amount > 0n)
}

export const signed = (leg: Leg): bigint => (leg.side === 'credit' ? leg.amount : -leg.amount)

/** Credits less debits, on one account or on all. */
export const net = (legs: readonly Leg[] = [], account?: string): bigint =>
  legs.reduce((sum, leg) => (account === undefined || leg.account === account ? sum + signed(leg) : sum), 0n)

/** A wallet's share of the books. */
export type Booked = Pick<Wallet, 'balance' | 'owed'>

export const UNBOOKED: Booked = { balance: 0n, owed: 0n }

export const bookedAfter = (
  { balance, owed }: Booked,
  { wallet, legs }: { wallet: Pick<WalletId, 'id'>; legs?: readonly Leg[] },
): Booked => ({ balance: balance + net(legs, accountOf(wallet)), owed: owed - net(legs, RECEIVABLE) })
