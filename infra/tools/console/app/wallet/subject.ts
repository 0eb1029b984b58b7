import type { Ledger, Wallet, WalletClient } from '../../../../../shared/client/index.js'
import type { Session } from '../session.js'

/** The wallet that an address names, before anything is read. */
export interface Addressed {
  readonly session: Session
  readonly ledger: Ledger
  readonly id: string
  readonly api: WalletClient
}

/** What every part of the wallet page works from. */
export interface Subject extends Addressed {
  readonly wallet: Wallet
}
