import { closingOf } from '../../../shared/audit/ledger-totals.js'
import { type TrialBalance, trialBalances, type WalletList } from '../../../shared/audit/trial-balance.js'
import { CLEARING, RECEIVABLE } from '../../../shared/wallets/legs.js'
import { finalityLine } from '../finality.js'
import { checkDays } from './days.js'
import { CliError, EXIT } from './errors.js'
import { ledgerFilter } from './ledger-filter.js'
import { openTable } from './open-table.js'
import { findTarget, type TargetFlags } from './target.js'
import { counted, scaleOf, withProgress } from './terminal.js'

// `trial-balance` and `balances` are two views of this one reading, which is why they agree.

export interface BooksFlags extends TargetFlags {
  table?: string
  from?: string
  through: string
  ledger?: string
  json?: boolean
}

export async function readBooks(flags: BooksFlags, wallets?: WalletList): Promise<TrialBalance[]> {
  checkDays(flags)
  const { from, through } = flags
  const { repository, now } = await openTable(findTarget(flags), flags.table)
  const { isWanted, checkMet } = ledgerFilter(flags.ledger)
  const books = await withProgress((update) => {
    const onProgress = (read: number) => update(`Read ${counted(read, 'entry', 'entries')}`)
    return trialBalances(repository, { from, through, now, isWanted, wallets, onProgress })
  })
  checkMet()
  return books
}

export const sumOf = (amounts: readonly bigint[]): bigint => amounts.reduce((sum, amount) => sum + amount, 0n)

export function closingIn({ totals }: TrialBalance, account: string): bigint {
  const found = totals.accounts.get(account)
  return found ? closingOf(found) : 0n
}

export const owedIn = (books: TrialBalance): bigint => -closingIn(books, RECEIVABLE)

export const sumIn = ({ totals }: TrialBalance): bigint => sumOf([...totals.accounts.values()].map(closingOf))

/** What both verbs say of a ledger before its figures. */
export function headOf({ ledger, timeZone, totals, isFinal, closedThrough }: TrialBalance) {
  const { unit, exponent } = scaleOf(totals.unit)
  return { ledger, unit, exponent, timeZone, final: isFinal, closedThrough: closedThrough ?? null }
}

const hasHalfATransfer = (books: TrialBalance) => closingIn(books, CLEARING) !== 0n

/** How far the figures can be relied on. */
export const standingOf = (books: TrialBalance): string[] => [
  finalityLine(headOf(books)),
  ...(hasHalfATransfer(books) && !books.isFinal
    ? ['Clearing is not zero: a transfer was made during the reading, or "earmark audit" will show why.']
    : []),
]

export function* eachLedger(all: readonly TrialBalance[], linesOf: (books: TrialBalance) => Iterable<string>) {
  if (all.length === 0) yield 'There are no entries.'
  for (const [at, books] of all.entries()) {
    if (at > 0) yield ''
    yield* linesOf(books)
  }
}

export function checkBalanced(all: readonly TrialBalance[]): void {
  const wrong = all.find((books) => sumIn(books) !== 0n || (books.isFinal && hasHalfATransfer(books)))
  if (!wrong) return
  throw new CliError(`The books of ${wrong.ledger} don't balance. Run "earmark audit" to see why.`, EXIT.damage)
}
