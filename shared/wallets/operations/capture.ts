import { ended, ownedByOrder, wrongVersion } from '../checks.js'
import { type Decision, type OnHold, type Posting, record, type State } from '../decision.js'
import { close, remaining } from '../hold.js'
import { bill, SETTLEMENT } from '../legs.js'
import { refuse } from '../refusal.js'
import { smaller } from '../wallet.js'

export interface Capture extends OnHold, Posting {
  readonly amount: bigint
  readonly final: boolean
  readonly overage?: boolean
}

/** Takes part of a hold. With `overage`, what the hold can't cover is billed as a charge is. */
export function capture(state: State, command: Capture): Decision {
  const { wallet, hold } = state
  const { amount, final, overage } = command
  if (!hold) return refuse('HOLD_NOT_FOUND')

  const billsLate = overage && hold.status === 'expired'
  const refusal = ownedByOrder(state) ?? (billsLate ? undefined : ended(hold)) ?? wrongVersion(hold, command)
  if (refusal) return refusal

  const covered = smaller(amount, remaining(hold))
  const uncovered = amount - covered
  if (uncovered > 0n && !overage) return refuse('EXCEEDS_REMAINING', { hold, remaining: covered, requested: amount })

  const taken = { ...hold, captured: hold.captured + covered, overage: hold.overage + uncovered }
  const closes = hold.status === 'active' && (final || remaining(taken) === 0n)
  const legs = bill(wallet, { covered, uncovered, to: SETTLEMENT })
  return record('hold.captured', { amount, legs, hold: closes ? close(taken, 'captured') : taken })
}
