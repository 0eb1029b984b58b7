import { type Explained, writtenOffFrom } from '../happened/entry.js'
import { walletPath } from '../paths.js'
import { HoldLink, OrderLink } from './links.js'
import type { Fact } from './text.js'

/** The holds, the order and the other wallet that an entry names. */
export function linkFacts(entry: Explained): Fact[] {
  const { wallet, hold = writtenOffFrom(entry), order = hold?.order, counterparty, counterpartyRef, waitingRef } = entry
  const holdIn = (id: string | undefined, ref: string | undefined) =>
    id && ref && <HoldLink ledger={wallet.ledger} wallet={id} holdRef={ref} />
  return [
    ['Hold', holdIn(wallet.id, hold?.ref ?? waitingRef)],
    ['Order', order && <OrderLink id={order} />],
    ['With', counterparty && <a href={walletPath(wallet.ledger, counterparty)}>{counterparty}</a>],
    ['Payer’s hold', holdIn(counterparty, counterpartyRef)],
  ]
}
