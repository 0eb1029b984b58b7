import { wrongVersion } from '../checks.js'
import { type Decision, type OnHold, type Posting, record, type State } from '../decision.js'
import { accountOf, move, SETTLEMENT } from '../legs.js'
import { refuse } from '../refusal.js'

export interface Refund extends OnHold, Posting {
  readonly amount: bigint
}

/** Gives back what a hold took, in any status and from an order's hold too. */
export function refund({ wallet, hold }: State, command: Refund): Decision {
  if (!hold) return refuse('HOLD_NOT_FOUND')
  const refusal = wrongVersion(hold, command)
  if (refusal) return refusal

  const { amount } = command
  const refundable = hold.captured + hold.overage - hold.refunded
  if (amount > refundable) return refuse('EXCEEDS_CAPTURED', { hold, refundable, requested: amount })

  const legs = move(amount, { from: SETTLEMENT, to: accountOf(wallet) })
  return record('hold.refunded', { amount, legs, hold: { ...hold, refunded: hold.refunded + amount } })
}
