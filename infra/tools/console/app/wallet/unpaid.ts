import type { CallOptions, Entry, Wallet, WalletClient } from '../../../../../shared/client/index.js'
import { net, RECEIVABLE } from '../../../../../shared/wallets/legs.js'
import { smaller } from '../../../../../shared/wallets/wallet.js'

const PAGE = 200
const MOST_PAGES = 5

export interface Unpaid {
  readonly entry: Entry
  readonly amount: bigint
}

/**
 * The entries behind what a wallet owes, latest first. A collection names no charge, so it counts as paying the
 * oldest. The search has a bound, so they may add up to less than is owed.
 */
export async function unpaidIn(api: WalletClient, wallet: Wallet, options?: CallOptions): Promise<Unpaid[]> {
  const unpaid: Unpaid[] = []
  const list = api.entries({ order: 'desc', journal: true, limit: PAGE }, options)
  let left = wallet.owed
  let cursor: string | null | undefined
  for (let pages = 0; left > 0n && cursor !== null && pages < MOST_PAGES; pages++) {
    const { data, next } = await list.page(cursor)
    for (const entry of data.filter(({ seq }) => seq <= wallet.version)) {
      const amount = smaller(left, -net(entry.legs, RECEIVABLE))
      if (amount <= 0n) continue
      unpaid.push({ entry, amount })
      left -= amount
    }
    cursor = next
  }
  return unpaid
}
