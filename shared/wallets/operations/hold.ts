import { cannotSpend, ended, ownedByOrder, passed } from '../checks.js'
import { type Decision, NOTHING, record, type State } from '../decision.js'
import { type Notes, newHold } from '../hold.js'
import { refuse } from '../refusal.js'
import { sameStrings } from '../wallet.js'

export interface Place extends Notes {
  readonly ref: string
  readonly amount: bigint
  readonly expiresAt?: number
  readonly expiresIn?: number
}

/** Sets funds aside. A ref is used once for good, which is what makes a late duplicate harmless. */
export function hold(state: State, command: Place): Decision {
  const { wallet, hold: existing, now, actor, order } = state
  const { amount, expiresIn, reason, metadata } = command
  const terms = termsOf(command)

  if (existing) {
    // An order must own its hold from the start, so it never adopts one.
    if (order !== undefined) return refuse('HOLD_CONFLICT', { hold: existing })
    const isRepeat = existing.terms === terms && existing.reason === reason && sameStrings(existing.metadata, metadata)
    return ownedByOrder(state) ?? ended(existing) ?? (isRepeat ? NOTHING : refuse('HOLD_CONFLICT', { hold: existing }))
  }

  const expiresAt = expiresIn === undefined ? command.expiresAt : now + expiresIn * 1000
  return (
    passed(expiresAt, now) ??
    cannotSpend(wallet, amount) ??
    record('hold.placed', { amount, hold: { ...newHold(command, actor, now), amount, expiresAt, order, terms } })
  )
}

function termsOf({ amount, expiresAt, expiresIn }: Place): string {
  if (expiresIn !== undefined) return `${amount} for ${expiresIn}`
  return expiresAt === undefined ? `${amount}` : `${amount} until ${expiresAt}`
}
