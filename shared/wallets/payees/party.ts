import { CASH, CLEARING, type Leg } from '../legs.js'

/** Someone who is paid: a wallet of the payer's ledger, or an account. It has one of the two. */
export interface Party {
  readonly wallet?: string
  readonly account?: string
}

/** What a caller asks a party to be paid: an amount, a percentage or, with neither, the rest. */
export interface Payee extends Party {
  readonly amount?: bigint
  /** Of what is taken, with up to four decimals. */
  readonly percent?: string
  /** Until then the share waits in a hold. */
  readonly availableAt?: number
  /** The same, in seconds from when it is asked. */
  readonly availableIn?: number
}

/** What one entry paid a party, or took back from it. */
export interface Share extends Party {
  readonly amount: bigint
}

/** The holds that one payee's shares have waited in. Their refs follow from these. */
export type Waits = readonly [series: number, count: number]

/** What a hold has paid a party over its life. */
export interface Paid extends Party {
  readonly paid: bigint
  readonly refunded: bigint
  readonly waits?: Waits
}

/** In one call. */
export const MOST_PAYEES = 10

/** Over a hold's or an order's life. Each of a hold's entries has a copy of the list. */
export const MOST_PAID = 50

export const partyOf = ({ wallet, account }: Party): Party => (wallet === undefined ? { account } : { wallet })

export const isSameParty = (a: Party, b: Party): boolean => a.wallet === b.wallet && a.account === b.account

export const partyName = ({ wallet, account }: Party): string =>
  wallet === undefined ? `the account ${account}` : `the wallet ${wallet}`

export const walletsIn = (parties: readonly Party[] = []): string[] => parties.flatMap(({ wallet }) => wallet ?? [])

/** The wallets that a payment is meant for, in a fixed order. One that is given a share of "0" is not among them. */
export const namedWallets = (payees: readonly Payee[] = []): string[] =>
  walletsIn(payees.filter(({ amount, percent }) => amount !== 0n && percent !== '0')).sort()

export const paysCash = (parties: readonly Party[] = []): boolean => parties.some(({ account }) => account === CASH)

export const shareOf = (shares: readonly Share[] | undefined, party: Party): bigint =>
  totalOf(shares?.filter((share) => isSameParty(share, party)) ?? [])

/** With every wait given as a time. */
export const asOf = (payees: readonly Payee[], now: number): Payee[] =>
  payees.map(({ availableIn, ...payee }) =>
    availableIn === undefined ? payee : { ...payee, availableAt: now + availableIn * 1000 },
  )

export const sum = (amounts: readonly bigint[]): bigint => amounts.reduce((total, amount) => total + amount, 0n)

/** A list with nothing in it is left out of what is stored and shown. */
export const ifAny = <List extends readonly unknown[]>(all: List): List | undefined =>
  all.length > 0 ? all : undefined

export const totalOf = (shares: readonly Share[]): bigint => sum(shares.map(({ amount }) => amount))

/** Moves the shares off the leg on the account `rest`. Wallets' shares go through `clearing`, as a transfer does. */
export function divide(legs: readonly Leg[], rest: string, shares: readonly Share[] = []): Leg[] {
  return legs.flatMap((leg) => {
    if (leg.account !== rest) return [leg]
    const totals = new Map<string, bigint>()
    for (const { account = CLEARING, amount } of [...shares, { account: rest, amount: leg.amount - totalOf(shares) }]) {
      totals.set(account, (totals.get(account) ?? 0n) + amount)
    }
    return [...totals].flatMap(([account, amount]) => (amount === 0n ? [] : [{ ...leg, account, amount }]))
  })
}
