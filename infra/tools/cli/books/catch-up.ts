import { checkItem } from '../../../../shared/audit/item-checks.js'
import { scan, scanIndex } from '../../../../shared/audit/scan.js'
import { type Item, ledgerKey, periodKey, walletKey, walletOf } from '../../../../shared/store/format/keys.js'
import type { WalletId } from '../../../../shared/wallets/wallet.js'
import { counted } from '../terminal.js'
import { Batch } from './batch.js'
import { Diverged, type EntryReader, SEGMENTS, type Stretch } from './entry-reader.js'
import type { Ledgers } from './ledgers.js'

/** A wallet, with the seq and the commit of the last entry that the copy has of it. */
interface Known extends WalletId {
  readonly seq: bigint | null
  readonly commit: string | null
}

const WALLETS_AT_ONCE = 1000

/** Compares each wallet's version with the copy's, and reads only the entries that are new. */
export async function catchUp(reader: EntryReader, ledgers: Ledgers): Promise<void> {
  const { table, copy } = reader
  const listed = new Batch<WalletId>(copy.database, { ledger: 'VARCHAR', id: 'VARCHAR' })
  const list = async (pages: AsyncIterable<Item[]>) => {
    for await (const page of pages) {
      for (const id of page.map(walletOf)) if (ledgers.meet(id.ledger)) listed.add(id)
      reader.onProgress(`Listed ${counted(listed.count, 'wallet')}`)
    }
  }
  for (const { ledger } of ledgers.copied) ledgers.meet(ledger)
  await list(scanIndex(table, 'wallets'))

  // Before the wallets, so that a period closed meanwhile can't make their entries look final.
  const wanted = [...ledgers.met].filter((ledger) => ledgers.isWanted(ledger))
  for (const item of await table.getEach(wanted.flatMap((ledger) => [periodKey(ledger), ledgerKey(ledger)]))) {
    if (item) ledgers.note(checkItem(item))
  }
  if (ledgers.needScan) {
    await list(scan(table, ['wallet'], SEGMENTS))
    ledgers.noteScan()
  }

  const wallets = await copy.database.keep<Known>(`
    SELECT ledger, id, seq, "commit"
    FROM (SELECT ledger, wallet AS id, last_seq AS seq, "commit" FROM ${copy.source('wallets')}) AS known
    FULL JOIN (SELECT DISTINCT * FROM ${listed.source()}) AS listed USING (ledger, id)
    ORDER BY seq IS NULL`)
  let [page, compared] = [[] as Known[], 0]
  for await (const wallet of wallets.rows()) {
    if (ledgers.isWanted(wallet.ledger)) page.push(wallet)
    if (++compared < wallets.count && page.length < WALLETS_AT_ONCE) continue
    const items = await table.getEach(page.map(walletKey))
    await reader.read(page.flatMap((known, at) => newsOf(known, items[at])))
    reader.onProgress(`Compared ${counted(compared, 'wallet')} of ${wallets.count.toLocaleString('en-US')}`)
    page = []
  }
}

/** A stretch starts at the copy's last entry, whose commit shows whether the history is still the same one. */
function newsOf({ ledger, id, seq, commit }: Known, item: Item | undefined): Stretch[] {
  const [copied, last] = [Number(seq ?? 0), item?.version ?? 0]
  if (last < copied) throw new Diverged()
  if (last === 0 || (last === copied && item?.commit === commit)) return []
  return [{ ledger, id, first: Math.max(copied, 1), last, known: commit ?? undefined }]
}
