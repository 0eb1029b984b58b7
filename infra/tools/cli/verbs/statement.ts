import { formatAmount } from '../../../../shared/client/amounts.js'
import type { WalletClient } from '../../../../shared/client/client.js'
import { EarmarkError } from '../../../../shared/client/errors.js'
import type { Entry, Ledger } from '../../../../shared/client/types.js'
import { LIMITS } from '../../../../shared/contract/limits.js'
import type { Sorter } from '../../../../shared/rewind/sorted.js'
import { sortable } from '../../../../shared/store/format/keys.js'
import { type Days, dayOf } from '../../../../shared/wallets/day.js'
import { type Booked, bookedAfter, UNBOOKED } from '../../../../shared/wallets/legs.js'
import { monthThrough } from '../../calendar.js'
import { finalityLine, finalityOf } from '../../finality.js'
import { csv, csvHeader, type FormatFlags, formatOf } from '../csv.js'
import { checkDays } from '../days.js'
import { refOf } from '../entry-ref.js'
import { CliError, EXIT } from '../errors.js'
import { limitGarbage } from '../heap.js'
import { findLedger, NEVER_WRITTEN, openApi, timeAt } from '../open-api.js'
import { withSorters } from '../sorted-rows.js'
import type { TargetFlags } from '../target.js'
import { counted, longColumns, print, warn, withProgress, write, writeAll } from '../terminal.js'

export interface StatementFlags extends TargetFlags, FormatFlags {
  from?: string
  through?: string
}

/** By default, the month so far. */
async function daysOf(flags: StatementFlags, wallet: WalletClient, { timeZone }: Ledger): Promise<Days> {
  const through = flags.through ?? dayOf(await timeAt(wallet), timeZone)
  const { from = monthThrough(through).from } = flags
  if (from > through) throw new CliError(`--from ${from} is after today, ${through} (${timeZone}).`, EXIT.usage)
  return { from, through }
}

/** It leaves out the entry's `wallet`, whose balance is of when the entry was made and not of its booking day. */
function rowOf(entry: Entry) {
  const { bookedOn, seq, at, type, reference, counterparty, reason } = entry
  const { balance, owed } = bookedAfter(UNBOOKED, entry)
  const [amount, change] = [`${entry.amount}`, { balance: `${balance}`, owed: `${owed}` }]
  return { bookedOn, seq, at, type, amount, reference, ref: refOf(entry), counterparty, reason, change }
}

type Row = Omit<ReturnType<typeof rowOf>, 'type'> & { type: string }
type Rows = Sorter<Row>
type Found = Awaited<ReturnType<typeof gather>>

/**
 * The API gives entries in the order they were made. Only in the order of their booking days does a running figure
 * pass through each day's closing.
 */
function gather(wallet: WalletClient, days: Days, rows: Rows) {
  return withProgress(async (update) => {
    const found = { opening: UNBOOKED, closing: UNBOOKED, count: 0, hasDebt: false }
    for await (const { opening, closing, data } of wallet.statement({ ...days, limit: LIMITS.page }).pages()) {
      for (const entry of data) {
        const row = rowOf(entry)
        rows.add([entry.bookedOn, sortable(entry.seq)], row)
        found.hasDebt ||= row.change.owed !== '0'
      }
      Object.assign(found, { opening, closing, count: found.count + data.length })
      update(`Read ${counted(found.count, 'entry', 'entries')}`)
    }
    return found
  })
}

/** The API's own words for running out of time are about writes. */
function explained(error: unknown): unknown {
  if (!(error instanceof EarmarkError) || error.code !== 'TRY_AGAIN') return error
  return new CliError(
    "The API couldn't read the wallet's entries since --from in time. Try again, give a later --from, or use " +
      '"earmark balances" and "earmark export --wallet".',
    EXIT.failed,
  )
}

async function* withRunning(rows: Rows, opening: Booked) {
  let running = opening
  for await (const row of rows.rows()) {
    const change = { balance: BigInt(row.change.balance), owed: BigInt(row.change.owed) }
    running = { balance: running.balance + change.balance, owed: running.owed + change.owed }
    yield { ...row, change, running }
  }
}

function tableOf(rows: Rows, found: Found, days: Days, ledger: Ledger) {
  const { opening, closing } = found
  const showsOwed = found.hasDebt || opening.owed !== 0n
  const show = (amount: bigint | undefined) => (amount === undefined ? '' : formatAmount(amount, ledger))
  const figures = (running: Booked, change?: Booked) =>
    [change?.balance, running.balance, ...(showsOwed ? [change?.owed || undefined, running.owed] : [])].map(show)

  async function* cells() {
    const owed = showsOwed ? ['owed change', 'owed'] : []
    yield ['day', 'seq', 'type', 'amount', 'balance', ...owed, 'reference', 'ref']
    yield [days.from, '', 'opening', ...figures(opening)]
    for await (const { bookedOn, seq, type, change, running, reference = '', ref = '' } of withRunning(rows, opening)) {
      yield [bookedOn, `${seq}`, type, ...figures(running, change), reference, ref]
    }
    yield [days.through, '', 'closing', ...figures(closing)]
  }
  return longColumns(cells, showsOwed ? [1, 3, 4, 5, 6] : [1, 3, 4])
}

const CSV_HEADING =
  'booked_on ledger wallet seq type amount balance owed_change owed amount_minor balance_minor unit at reference ref counterparty reason'

/** The opening and the closing have no amount, so a sum over that column is still the period's movement. */
async function* csvOf(rows: Rows, { opening, closing }: Found, days: Days, ledger: Ledger, id: string) {
  const decimal = (amount: bigint | undefined) =>
    amount === undefined ? undefined : { digits: formatAmount(amount, ledger) }
  const line = (row: Partial<Row>, running: Booked, change?: Booked) => {
    const figures = [change?.balance, running.balance, change?.owed, running.owed].map(decimal)
    const about = [row.at, row.reference, row.ref, row.counterparty, row.reason]
    const place = [row.bookedOn, ledger.name, id, row.seq, row.type]
    return csv([[...place, ...figures, change?.balance, running.balance, ledger.unit, ...about]])
  }
  yield line({ bookedOn: days.from, type: 'opening' }, opening)
  for await (const { change, running, ...row } of withRunning(rows, opening)) yield line(row, running, change)
  yield line({ bookedOn: days.through, type: 'closing' }, closing)
}

export async function statement(name: string, id: string, flags: StatementFlags): Promise<void> {
  checkDays(flags)
  const format = formatOf(flags)
  limitGarbage()
  const client = await openApi(flags)
  const ledger = await findLedger(client, name)
  const wallet = client.wallet(name, id)
  // Read before the entries, so that a period closed meanwhile can't make them look final. It also turns away a
  // customer's own token, which is shown no legs.
  const [{ closedThrough }, days] = await Promise.all([client.getPeriod(name), daysOf(flags, wallet, ledger)])
  const finality = finalityOf(closedThrough, days.through)

  await withSorters(async (newSorter) => {
    const rows: Rows = newSorter()
    const found = await gather(wallet, days, rows).catch((error) => Promise.reject(explained(error)))
    const { opening, closing, count } = found
    const { unit, exponent, timeZone } = ledger
    const head = { ledger: name, wallet: id, unit, exponent, timeZone, ...days, ...finality }
    const entries = counted(count, 'entry', 'entries')
    const title = `${name}/${id} (${unit}) from ${days.from} through ${days.through} (${timeZone}), with ${entries}`
    if (format === 'csv') {
      await write(csvHeader(CSV_HEADING.split(' '), flags))
      await writeAll(csvOf(rows, found, days, ledger, id))
      await warn([title, finalityLine(finality)])
    } else {
      const result = { ...head, opening, closing, entries: withRunning(rows, opening) }
      await print({ json: format === 'json' }, result, async function* () {
        yield title
        yield* tableOf(rows, found, days, ledger)
        yield finalityLine(finality)
      })
    }
    if (count === 0 && (await wallet.get()).version === 0) await warn([NEVER_WRITTEN])
  })
}
