import { ownedByOrder } from '../checks.js'
import { type Decision, NOTHING, type OnHold, type Posting, type State } from '../decision.js'
import { remaining } from '../hold.js'
import { capture } from './capture.js'

/** Captures all that remains. The guard has kept those funds there, so it is never short. */
export function settle(state: State, command: OnHold & Posting): Decision {
  if (state.hold?.status === 'captured') return ownedByOrder(state) ?? NOTHING

  return capture(state, { ...command, amount: remaining(state.hold), final: true })
}
