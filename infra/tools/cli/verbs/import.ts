import { isDeepStrictEqual } from 'node:util'
import type { Ledger } from '../../../../shared/client/types.js'
import { parseCommand } from '../../../../shared/contract/commands.js'
import { isRefusal } from '../../../../shared/wallets/refusal.js'
import { asCliError, CliError, EXIT } from '../errors.js'
import { limitGarbage } from '../heap.js'
import { checkFiles, inFileOrder } from '../import/check.js'
import type { Sources } from '../import/reader.js'
import { linesOf, problemLine, type Report } from '../import/report.js'
import type { Booking } from '../import/row-commands.js'
import { Sender } from '../import/send.js'
import { readBack, totalsOfFiles } from '../import/totals.js'
import { findLedger, openApi, timeAt } from '../open-api.js'
import type { TargetFlags } from '../target.js'
import { bar, counted, print, warn, withProgress } from '../terminal.js'

type FileFlags = Pick<Sources, 'holds' | 'decimalMark' | 'dateOrder' | 'column' | 'ignoreColumn' | 'isWallet'>

export interface ImportFlags extends TargetFlags, FileFlags {
  account: string
  bookedOn?: string
  dryRun?: boolean
  json?: boolean
}

/** By the service's own rules, so that a dry run finds what a real one would. */
function checkBooking(booking: Booking, ledger: Ledger, now: number): void {
  const command = { op: 'credit', ...booking, wallet: 'any', key: 'any', amount: '1' }
  const parsed = parseCommand('credit', command, {
    ledgers: { [ledger.name]: { ...ledger, alertBelow: undefined } },
    now,
  })
  if (!isRefusal(parsed)) return
  throw new CliError(`--${parsed.detail?.replace(/^bookedOn/, 'booked-on')}`, EXIT.usage)
}

function stopped(thrown: unknown): CliError {
  const { name, cause } = thrown as Error
  // That error's advice is for a programmer. What it wraps says what went wrong.
  const { message, exitCode } = asCliError(name === 'OutcomeUnknownError' && cause ? cause : thrown)
  const said = message.replace(/^.*Last attempt: /, '')
  return new CliError(`${said} The import is unfinished. Run it again: no row is applied twice.`, exitCode)
}

export async function importFiles(name: string, balances: string, flags: ImportFlags): Promise<void> {
  // The rows that are kept make the heap large to begin with.
  limitGarbage(25)
  const { account, bookedOn } = flags
  const scopes = flags.dryRun ? ['earmark/read'] : ['earmark/write', 'earmark/credit']
  const client = await openApi(flags, { scopes })
  const ledger = await findLedger(client, name)
  const { unit, exponent, timeZone } = ledger
  // Deadlines pass by the service's clock.
  const now = await timeAt(client.wallet(name, 'import'))
  const booking = { ledger: name, account, bookedOn }
  checkBooking(booking, ledger, now)

  const isNew = async (id: string) => (await client.wallet(name, id).get()).version === 0
  const sources = { ...flags, balances, unit, exponent, timeZone, now, isNew }
  const checked = await withProgress((update) =>
    checkFiles(sources, (count) => count % 1000 === 0 && update(`Checked ${counted(count, 'row')}`)),
  )
  const { problems, ignoredColumns } = checked
  if (problems.length > 0) {
    await (flags.json ? print(flags, { problems }, () => []) : warn(problems.map(problemLine)))
    const bad = new Set(problems.map(({ file, line }) => `${line} ${file}`)).size
    throw new CliError(`${counted(bad, 'row')} can't be imported, so nothing was written.`, EXIT.usage)
  }
  if (checked.balances.rowCount === 0) throw new CliError(`${balances} has no rows below its header.`, EXIT.usage)

  const counts = { wallets: checked.balances.walletCount, holds: checked.holds.length }
  const totals = totalsOfFiles(checked, now)
  const planned: Report = { ledger: name, unit, exponent, ...counts, ignoredColumns, problems, ...totals }
  if (flags.dryRun) {
    const { closedThrough } = await client.getPeriod(name)
    if (bookedOn && closedThrough && bookedOn <= closedThrough) {
      throw new CliError(`The books are closed through ${closedThrough}. Pass a later --booked-on.`, EXIT.usage)
    }
    return print(flags, planned, () => linesOf(planned))
  }

  const report = await withProgress(async (update) => {
    const onRow = bar('Importing', checked.balances.rowCount + counts.holds, update)
    const sender = new Sender(client, booking, sources, onRow)
    await sender.send(checked).catch((error) => Promise.reject(stopped(error)))
    const read = await readBack(client, name, checked, now, bar('Reading back', counts.wallets, update))
    const { rows, booked } = sender
    const problems = inFileOrder(sender.problems, sources)
    const withoutDeadline = inFileOrder(sender.withoutDeadline, sources)
    return { ...planned, problems, rows, withoutDeadline, booked, now: read }
  })
  if (!flags.json) await warn(report.problems.map(problemLine))
  await print(flags, report, () => linesOf(report))
  if (report.problems.length > 0) {
    throw new CliError(
      `${counted(report.rows.changed + report.rows.refused, 'row was', 'rows were')} not applied.`,
      EXIT.damage,
    )
  }
  if (!isDeepStrictEqual(report.booked, totals.files)) {
    const advice = 'A deadline may have passed during the import: run it again to compare afresh.'
    throw new CliError(`What was booked differs from the files. ${advice}`, EXIT.damage)
  }
}
