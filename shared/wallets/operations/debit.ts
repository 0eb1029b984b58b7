import { cannotSpend } from '../checks.js'
import { type Decision, type Movement, record, type State } from '../decision.js'
import { accountOf, move, SETTLEMENT } from '../legs.js'

/** Takes funds now, or refuses. */
export function debit({ wallet }: State, { amount, account = SETTLEMENT }: Movement): Decision {
  return (
    cannotSpend(wallet, amount) ??
    record('wallet.debited', { amount, legs: move(amount, { from: accountOf(wallet), to: account }) })
  )
}
