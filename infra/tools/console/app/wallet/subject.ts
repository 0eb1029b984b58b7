import type { Ledger, Wallet, WalletClient } from '../../../../../shared/client/index.js'
import type { Session } from '../session.js'

/** What every part of the wallet page works from. */
export interface Subject {
  readonly session: Session
  readonly ledger: Ledger
  readonly api: WalletClient
  readonly wallet: Wallet
}
