import { take } from '../store/dynamo/table.js'
import { UnreadableItem } from '../store/errors.js'
import { walletKey } from '../store/format/keys.js'
import type { Repository } from '../store/repository.js'
import type { Entry } from '../wallets/entry.js'
import type { Wallet, WalletId } from '../wallets/wallet.js'
import { groupsOf, Inspector } from './inspector.js'
import { type CheckedItem, checkItem, contentOf } from './item-checks.js'
import { subjectOf } from './report.js'
import { scan } from './scan.js'

export interface History {
  readonly wallet: Wallet
  /** As `UNIT/EXPONENT`. */
  readonly unit: string
  /** Every entry that this version of the wallet counts, in order. */
  readonly entries: AsyncIterable<Entry> | Iterable<Entry>
}

async function* entriesOf(inspector: Inspector, wallet: Wallet, unit: string): AsyncGenerator<Entry> {
  let seq = 1
  const fault = (complaint: string) => new UnreadableItem(`${subjectOf(wallet, `entry ${seq}`)} ${complaint}.`)
  for await (const found of inspector.history(wallet, wallet.version)) {
    const entry = contentOf(found)
    if (entry.wallet.version !== seq) break
    if (found.unit !== unit) throw fault(`is in ${found.unit}, but its wallet is in ${unit}`)
    yield entry
    seq++
  }
  if (seq <= wallet.version) throw fault('is missing')
}

function historyIn(inspector: Inspector, found: CheckedItem<'wallet'>) {
  const { wallet } = contentOf(found)
  const { unit = '' } = found
  return { wallet, unit, entries: entriesOf(inspector, wallet, unit) }
}

/** One wallet's whole history, with no scan. Nothing if it was never written. */
export async function historyOf({ table }: Repository, id: WalletId): Promise<History | undefined> {
  const inspector = new Inspector(table)
  const found = await inspector.expect<'wallet'>(walletKey(id))
  return found && historyIn(inspector, found)
}

/** Each wanted wallet's whole history, in no set order of wallets. It stops at a gap or an unreadable item. */
export async function* histories(
  { table }: Repository,
  isWanted: (wallet: Wallet) => boolean,
): AsyncGenerator<History> {
  const inspector = new Inspector(table)
  for await (const page of scan(table, ['wallet'])) {
    const wanted = page
      .map((item) => historyIn(inspector, checkItem<'wallet'>(item)))
      .filter(({ wallet }) => isWanted(wallet))
    for (const group of groupsOf(wanted, ({ wallet }) => wallet.version)) {
      // A long history is streamed. Short ones are read together, which lets them share calls.
      if (group.length === 1) yield* group
      else yield* await Promise.all(group.map(async (each) => ({ ...each, entries: await take(each.entries) })))
    }
  }
}
