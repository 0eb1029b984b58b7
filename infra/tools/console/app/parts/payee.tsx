import { walletPath } from '../paths.js'

interface Props {
  readonly payee: { readonly wallet?: string; readonly account?: string }
  /** Without it, a wallet has no link. */
  readonly ledger?: string
}

export const nameOf = ({ wallet, account }: Props['payee']): string =>
  wallet === undefined ? `account ${account}` : `wallet ${wallet}`

export const Payee = ({ payee, ledger }: Props) =>
  ledger && payee.wallet ? <a href={walletPath(ledger, payee.wallet)}>{nameOf(payee)}</a> : <span>{nameOf(payee)}</span>
