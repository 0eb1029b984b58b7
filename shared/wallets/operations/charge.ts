import { type Decision, type Movement, record, type State } from '../decision.js'
import { bill, SETTLEMENT } from '../legs.js'

/** Bills work that is already done, so neither a freeze nor a lack of funds can refuse it. */
export function charge({ wallet }: State, { amount, account = SETTLEMENT }: Movement): Decision {
  return record('wallet.charged', { amount, legs: bill(wallet, { covered: 0n, uncovered: amount, to: account }) })
}
