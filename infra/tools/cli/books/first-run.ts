import { checkItem } from '../../../../shared/audit/item-checks.js'
import { scan } from '../../../../shared/audit/scan.js'
import { take } from '../../../../shared/store/dynamo/table.js'
import { type Item, walletOf } from '../../../../shared/store/format/keys.js'
import { kindOf } from '../../../../shared/store/format/kinds.js'
import { walletName } from '../../../../shared/wallets/wallet.js'
import { asCliError, EXIT } from '../errors.js'
import { limitGarbage } from '../heap.js'
import { Batch } from './batch.js'
import { type EntryReader, missingEntry, SEGMENTS, type Stretch } from './entry-reader.js'
import type { Ledgers } from './ledgers.js'

/** Copies ledgers that the copy doesn't have, from a scan. It relies on no order among the items. */
export async function copyByScan(reader: EntryReader, ledgers: Ledgers): Promise<void> {
  limitGarbage()
  const { table, copy } = reader
  const versions = new Batch(copy.database, { ledger: 'VARCHAR', wallet: 'VARCHAR', version: 'BIGINT' })
  const takeIn = (item: Item) => {
    const kind = kindOf(item)
    if (kind !== 'entry' && kind !== 'wallet') return ledgers.note(checkItem(item))
    const { ledger, id } = walletOf(item)
    if (!ledgers.meet(ledger)) return
    if (kind === 'entry') reader.add(checkItem<'entry'>(item))
    else versions.add({ ledger, wallet: id, version: item.version })
  }

  for await (const page of scan(table, ['entry', 'wallet', 'period', 'ledger'], SEGMENTS)) {
    page.forEach(takeIn)
    await copy.drain()
  }
  if (ledgers.needScan) {
    reader.onProgress('Scanning again, since a period has just been closed')
    for await (const page of scan(table, ['wallet'], SEGMENTS)) page.forEach(takeIn)
    ledgers.noteScan()
  }

  // A scan is no snapshot, so on a table in use it passes some places before their entries are written.
  const gaps = await gapsIn(reader, versions)
  await reader.read(gaps).catch(async (error) => {
    if (asCliError(error).exitCode !== EXIT.access) throw error
    await fillByScan(reader, await gapsIn(reader, versions))
    const [gap] = await gapsIn(reader, versions)
    if (gap) throw missingEntry(gap, gap.first)
  })
}

/** What each history lacks, up to its wallet's version or its last entry. */
async function gapsIn({ copy }: EntryReader, versions: Batch): Promise<Stretch[]> {
  const entries = await copy.addedEntries()
  const gaps = await copy.database.keep<Stretch>(`
    WITH incomplete AS (
      SELECT ledger, wallet, max(seq) + 1 AS seq FROM (
        SELECT ledger, wallet, seq, 1 AS entries FROM ${entries}
        UNION ALL SELECT ledger, wallet, version, 0 FROM ${versions.source()}
      ) GROUP BY ledger, wallet HAVING sum(entries) < max(seq)
    ), steps AS (
      SELECT *, lag(seq, 1, 0) OVER (PARTITION BY ledger, wallet ORDER BY seq) AS previous FROM (
        FROM incomplete
        UNION ALL SELECT ledger, wallet, seq FROM ${entries} AS entries SEMI JOIN incomplete USING (ledger, wallet)
      )
    )
    SELECT ledger, wallet AS id, CAST(previous + 1 AS DOUBLE) AS "first", CAST(seq - 1 AS DOUBLE) AS "last"
    FROM steps WHERE seq > previous + 1 ORDER BY ALL`)
  return take(gaps.rows())
}

/** For an operator who may only scan, which is all that `trial-balance` and `balances` ask for. */
async function fillByScan(reader: EntryReader, gaps: readonly Stretch[]): Promise<void> {
  const byWallet = new Map<string, Stretch[]>()
  for (const gap of gaps) byWallet.set(walletName(gap), [...(byWallet.get(walletName(gap)) ?? []), gap])
  for await (const page of scan(reader.table, ['entry'], SEGMENTS)) {
    for (const item of page) {
      const isIn = ({ first, last }: Stretch) => Number(item.sk) >= first && Number(item.sk) <= last
      if (byWallet.get(walletName(walletOf(item)))?.some(isIn)) reader.add(checkItem<'entry'>(item))
    }
    await reader.copy.drain()
  }
}
