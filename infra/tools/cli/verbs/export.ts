import type { FileHandle } from 'node:fs/promises'
import { type History, histories, historyOf } from '../../../../shared/audit/histories.js'
import { sortable } from '../../../../shared/store/format/keys.js'
import type { Repository } from '../../../../shared/store/repository.js'
import { BOM } from '../csv.js'
import { checkDays } from '../days.js'
import { CliError, EXIT } from '../errors.js'
import { FORMATS, type Format } from '../journal-formats.js'
import { ledgerFilter } from '../ledger-filter.js'
import { withNewFile } from '../new-file.js'
import { openTable } from '../open-table.js'
import { type Sorter, withSorter } from '../sorter.js'
import { findTarget, type TargetFlags } from '../target.js'
import { counted, warn, withProgress, writeAll } from '../terminal.js'

export interface ExportFlags extends TargetFlags {
  table?: string
  from?: string
  through?: string
  ledger?: string
  wallet?: string
  format: keyof typeof FORMATS
  manifest?: string
  bom?: boolean
  json?: boolean
}

const NOT_A_DAYS_BALANCE =
  'Each line\'s "wallet" is as it stood when the entry was made. For a balance on a booking day, run "earmark balances".'

async function* wantedHistories(repository: Repository, { ledger, wallet }: ExportFlags): AsyncGenerator<History> {
  if (ledger === undefined || wallet === undefined) {
    const { isWanted, checkMet } = ledgerFilter(ledger)
    yield* histories(repository, (each) => isWanted(each.ledger))
    return checkMet()
  }
  const history = await historyOf(repository, { ledger, id: wallet })
  if (!history) throw new CliError(`${ledger}/${wallet} has no entries. Check both names: case matters.`, EXIT.usage)
  yield history
}

/** The text of each entry and, if there is a manifest, of each wallet. */
interface Rows {
  readonly journal: Sorter<string>
  readonly manifest?: Sorter<string>
}

/** Gives a line that counts what it read. */
function gather(repository: Repository, flags: ExportFlags, format: Format, rows: Rows): Promise<string> {
  const { from = '', through } = flags
  let [wallets, read, exported] = [0, 0, 0]
  const counts = () =>
    `${counted(exported, 'entry', 'entries')}, of ${read.toLocaleString('en-US')} read in ${counted(wallets, 'wallet')}.`

  return withProgress(async (update) => {
    for await (const history of wantedHistories(repository, flags)) {
      const { ledger, id } = history.wallet
      const coverage = { before: 0, exported: 0, after: 0 }
      wallets++
      for await (const entry of history.entries) {
        if (++read % 1000 === 0) update(`Found ${counts()}`)
        if (!entry.legs) continue
        if (entry.bookedOn < from) coverage.before++
        else if (through !== undefined && entry.bookedOn > through) coverage.after++
        else {
          coverage.exported++
          exported++
          rows.journal.add([entry.bookedOn, ledger, id, sortable(entry.wallet.version)], format.entry(history, entry))
        }
      }
      rows.manifest?.add([ledger, id], format.wallet(history, coverage))
    }
    return `Exported ${counts()}`
  })
}

function* under(header: string, sorter: Sorter<string>): Generator<string> {
  yield header
  yield* sorter.rows()
}

export async function exportJournal(flags: ExportFlags): Promise<void> {
  checkDays(flags)
  if (flags.wallet !== undefined && flags.ledger === undefined) {
    throw new CliError("--wallet needs --ledger, since a wallet's id is its own only within a ledger.", EXIT.usage)
  }
  const format: Format = FORMATS[flags.json ? 'jsonl' : flags.format]
  const isCsv = format === FORMATS.csv
  const { repository } = await openTable(findTarget(flags), flags.table)

  const exportWith = (file?: FileHandle) =>
    withSorter((journal: Sorter<string>) =>
      withSorter(async (manifest: Sorter<string>) => {
        const summary = await gather(repository, flags, format, { journal, manifest: file && manifest })
        await writeAll(under((flags.bom && isCsv ? BOM : '') + format.journalHeader, journal))
        if (file) await writeAll(under(format.manifestHeader, manifest), (text) => file.appendFile(text))
        await warn(isCsv ? [summary] : [summary, NOT_A_DAYS_BALANCE])
      }),
    )
  // An existing manifest may be last month's, and half of one would make half an export look whole.
  await (flags.manifest === undefined ? exportWith() : withNewFile('--manifest', flags.manifest, exportWith))
}
