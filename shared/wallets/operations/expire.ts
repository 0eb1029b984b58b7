import { type Decision, NOTHING, record, type State } from '../decision.js'
import { close, hasLapsed, remaining } from '../hold.js'

/** Records that a hold has lapsed. Only the service asks for this, and only then may the funds be spent. */
export function expire({ hold, now }: State): Decision {
  if (!hold || !hasLapsed(hold, now)) return NOTHING

  return record('hold.expired', { amount: remaining(hold), hold: close(hold, 'expired') })
}
