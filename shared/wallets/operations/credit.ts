import { type Decision, type Movement, record, type State } from '../decision.js'
import { accountOf, CASH, move } from '../legs.js'

/** Adds funds, to a frozen wallet too. */
export function credit({ wallet }: State, { amount, account = CASH }: Movement): Decision {
  return record('wallet.credited', { amount, legs: move(amount, { from: account, to: accountOf(wallet) }) })
}
