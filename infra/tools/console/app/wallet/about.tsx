import { WalletLink } from '../parts/links.js'
import { Facts } from '../parts/text.js'
import type { Addressed } from './subject.js'

/** For a page under a wallet's: the way back to it, and how to read its amounts and days. */
export const AboutWallet = ({ ledger, id }: Addressed) => (
  <Facts
    facts={[
      ['Wallet', <WalletLink key="wallet" ledger={ledger.name} id={id} />],
      ['Unit', ledger.unit],
      ['Time zone', ledger.timeZone],
    ]}
  />
)
