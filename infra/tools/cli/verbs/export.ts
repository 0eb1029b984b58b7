import { fstatSync } from 'node:fs'
import type { FileHandle } from 'node:fs/promises'
import { EXPORT_FORMATS } from '../books/export-text.js'
import { type Books, type BooksFlags, withBooks } from '../books/open.js'
import { ALL_DAYS, REPORTS } from '../books/reports.js'
import { textOf } from '../books/text.js'
import { csvHeader } from '../csv.js'
import { checkDays } from '../days.js'
import { CliError, EXIT } from '../errors.js'
import { withNewFile } from '../new-file.js'
import { counted, warn, withProgress, write, writeAll } from '../terminal.js'

export interface ExportFlags extends BooksFlags {
  wallet?: string
  format: keyof typeof EXPORT_FORMATS
  manifest?: string
  bom?: boolean
}

const NOT_A_DAYS_BALANCE =
  'Each line\'s "wallet" is as it stood when the entry was made. For a balance on a booking day, run "earmark balances".'

/** About how many entries are sorted at once. More would spill to disk. */
const ENTRIES_A_PART = 200_000

interface Day {
  readonly booked_on: string
  readonly entries: bigint
}

function partsOf(days: readonly Day[]) {
  const parts: { from: string; through: string; entries: number }[] = []
  for (const { booked_on: day, entries } of days) {
    const last = parts.at(-1)
    if (!last || last.entries + Number(entries) > ENTRIES_A_PART) {
      parts.push({ from: day, through: day, entries: Number(entries) })
    } else Object.assign(last, { through: day, entries: last.entries + Number(entries) })
  }
  return parts
}

const isToCsv = ({ json, format }: ExportFlags) => !json && format === 'csv'

async function writeExport({ database }: Books, flags: ExportFlags, file?: FileHandle): Promise<void> {
  const { ledger = '', from = ALL_DAYS.from, through = ALL_DAYS.through } = flags
  const isCsv = isToCsv(flags)
  const { journal, manifest } = EXPORT_FORMATS[isCsv ? 'csv' : 'jsonl']
  const asked = { ledger, from, through }
  const days = await database.all<Day>(REPORTS['export-days'], asked)
  const parts = partsOf(days).map((part) => ({ ...part, ledger }))
  async function* whole(text: typeof journal, each: readonly (typeof asked)[], bom?: boolean) {
    if (isCsv) yield csvHeader(text.header, { bom })
    yield* textOf(database, text, each)
  }

  await withProgress(async (update) => {
    // Progress would be written over the rows on a terminal, or over a pager's.
    const isToFile = fstatSync(1).isFile()
    let written = 0
    await writeAll(whole(journal, parts, flags.bom), (text) => {
      written += text.length
      if (isToFile) update(`Wrote ${Math.round(written / 1e6)} MB`)
      return write(text)
    })
    if (file) await writeAll(whole(manifest, [asked]), (text) => file.appendFile(text))
  })

  const [read] = await database.all<{ entries: bigint; wallets: bigint }>(
    "SELECT sum(last_seq) AS entries, count(*) AS wallets FROM stored_wallets WHERE $ledger IN ('', ledger)",
    asked,
  )
  const exported = parts.reduce((sum, { entries }) => sum + entries, 0)
  const summary =
    `Exported ${counted(exported, 'entry', 'entries')}, of ${Number(read?.entries).toLocaleString('en-US')} ` +
    `read in ${counted(Number(read?.wallets), 'wallet')}.`
  await warn(isCsv ? [summary] : [summary, NOT_A_DAYS_BALANCE])
}

export async function exportJournal(flags: ExportFlags): Promise<void> {
  checkDays(flags)
  const { ledger, wallet: id } = flags
  if (id !== undefined && ledger === undefined) {
    throw new CliError("--wallet needs --ledger, since a wallet's id is its own only within a ledger.", EXIT.usage)
  }
  const wallet = id === undefined || ledger === undefined ? undefined : { ledger, id }
  const exportWith = (file?: FileHandle) =>
    withBooks(flags, (books) => writeExport(books, flags, file), { wallet, json: !isToCsv(flags) })
  // An existing manifest may be last month's, and half of one would make half an export look whole.
  await (flags.manifest === undefined ? exportWith() : withNewFile('--manifest', flags.manifest, exportWith))
}
