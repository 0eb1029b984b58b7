import { type Decision, type Posting, record, type State } from '../decision.js'
import { CLEARING, type Leg, SETTLEMENT } from '../legs.js'
import { ifAny, type Paid, type Payee, partyOf, type Share, totalOf } from '../payees/party.js'
import { pay } from '../payees/pay.js'
import { takeBack } from '../payees/take-back.js'
import { isRefusal } from '../refusal.js'

// An order that names tenders captures each wallet's hold to `settlement`, and refunds it from there. What an account
// pays and what payees get is booked between them and `settlement`, on an entry of the customer's that leaves the
// balance alone. So a payee has one entry, however many tenders paid. Only an order asks for these.

interface Passing extends Posting {
  readonly order: string
  /** The share of the tender that is an account. */
  readonly tender?: Share
  /** Whom the order has paid so far. */
  readonly paid: readonly Paid[]
  /** The version of the shipment that is charged, or that comes back. */
  readonly shipment?: number
}

export interface PassOn extends Passing {
  /** What all the tenders pay, and the payees share. */
  readonly total: bigint
  readonly payees?: readonly Payee[]
}

export interface PassBack extends Passing {
  readonly payees: readonly Share[]
  readonly keepFees?: boolean
}

export function passOn(state: State, { order, tender, paid, shipment, total, payees = [] }: PassOn): Decision {
  const payment = pay(state, total, payees, { ref: order, payees: paid, shipment })
  if (isRefusal(payment)) return payment
  const shares = payment.payments.map((share) => ({ ...partyOf(share), amount: share.amount, waits: share.waits }))
  return [...passed('wallet.passed_on', order, tender, shares), ...payment.drafts]
}

export function passBack(state: State, { order, tender, payees, keepFees }: PassBack): Decision {
  const drafts = takeBack(state, payees, { ref: order, keepFees })
  return isRefusal(drafts) ? drafts : [...passed('wallet.passed_back', order, tender, payees), ...drafts]
}

function passed(
  type: 'wallet.passed_on' | 'wallet.passed_back',
  order: string,
  tender: Share | undefined,
  all: readonly Share[],
) {
  const amount = tender?.amount ?? 0n
  const payees = all.filter(({ account }) => account !== SETTLEMENT)
  const onward = new Map([[tender?.account ?? SETTLEMENT, -amount]])
  for (const { account = CLEARING, amount: share } of [
    ...payees,
    { account: SETTLEMENT, amount: amount - totalOf(payees) },
  ]) {
    onward.set(account, (onward.get(account) ?? 0n) + share)
  }
  const legs = [...onward].flatMap(([account, net]): Leg[] => {
    const side = net > 0n === (type === 'wallet.passed_on') ? 'credit' : 'debit'
    return net === 0n ? [] : [{ account, side, amount: net > 0n ? net : -net }]
  })
  return legs.length > 0 ? record(type, { amount, legs, order, payees: ifAny(payees) }) : []
}
