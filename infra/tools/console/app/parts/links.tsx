import { isWaitingRef } from '../../../../../shared/wallets/payees/waiting.js'
import { holdPath, orderPath, walletPath } from '../paths.js'

export const WalletLink = ({ ledger, id }: { ledger: string; id: string }) => (
  <a href={walletPath(ledger, id)}>{`${ledger} / ${id}`}</a>
)

/** Preact keeps the name `ref` for itself. A waiting share's ref is Earmark's own, and tells a reader nothing. */
export const HoldLink = ({ ledger, wallet, holdRef }: { ledger: string; wallet: string; holdRef: string }) => (
  <a href={holdPath(ledger, wallet, holdRef)}>{isWaitingRef(holdRef) ? 'waiting payment' : holdRef}</a>
)

export const OrderLink = ({ id }: { id: string }) => <a href={orderPath(id)}>{id}</a>
