import { closingOf, WALLETS } from '../../../../shared/audit/ledger-totals.js'
import type { TrialBalance } from '../../../../shared/audit/trial-balance.js'
import {
  type BooksFlags,
  checkBalanced,
  eachLedger,
  headOf,
  owedIn,
  readBooks,
  standingOf,
  sumIn,
  sumOf,
} from '../books.js'
import { columns, counted, print, scaleOf } from '../terminal.js'

const accountsOf = ({ totals }: TrialBalance) => [...totals.accounts].sort(([a], [b]) => (a < b ? -1 : 1))

function present(books: TrialBalance, hasFrom: boolean) {
  const { entries, periodEntries, openingWallets, closingWallets, expired } = books.totals
  const expiring = books.totals.expiring.in(books.timeZone)
  return {
    ...headOf(books),
    entries,
    accounts: accountsOf(books).map(([account, totals]) => ({
      account,
      total: closingOf(totals),
      ...(hasFrom && { ...totals, closing: closingOf(totals) }),
    })),
    wallets: closingWallets,
    ...(hasFrom && { periodEntries, openingWallets }),
    sum: sumIn(books),
    owed: owedIn(books),
    ...(expired + expiring > 0n && { expired, expiring }),
  }
}

/** A debit and a credit column, either of which may be blank. */
type Pair = [debit: bigint | undefined, credit: bigint | undefined]

const BLANK: Pair = [undefined, undefined]

const onItsSide = (total: bigint): Pair => (total < 0n ? [-total, undefined] : [undefined, total])

interface Row {
  readonly name: string
  readonly opening: Pair
  readonly moved: Pair
  readonly closing: Pair
}

/** A wallet can change sides within the period, so each side has an opening and a closing, but no movements of its own. */
function rowsOf(books: TrialBalance, hasFrom: boolean): Row[] {
  const { openingWallets: first, closingWallets: last } = books.totals
  return accountsOf(books).flatMap(([name, totals]): Row[] => {
    const moved: Pair = [totals.debits, totals.credits]
    if (name !== WALLETS) {
      return [{ name, opening: onItsSide(totals.opening), moved, closing: onItsSide(closingOf(totals)) }]
    }
    return [
      ...(hasFrom ? [{ name: 'all wallets', opening: BLANK, moved, closing: BLANK }] : []),
      {
        name: 'wallets in credit',
        opening: [undefined, first.inCredit.total],
        moved: BLANK,
        closing: [undefined, last.inCredit.total],
      },
      {
        name: 'wallets in debit',
        opening: [-first.inDebit.total, undefined],
        moved: BLANK,
        closing: [-last.inDebit.total, undefined],
      },
    ]
  })
}

const PERIOD_HEADING = ['opening debit', 'opening credit', 'debits', 'credits', 'closing debit', 'closing credit']

function tableOf(books: TrialBalance, hasFrom: boolean): string[] {
  const { show } = scaleOf(books.totals.unit)
  const heading = hasFrom ? PERIOD_HEADING : ['debit', 'credit']
  const rows = rowsOf(books, hasFrom).map(({ name, opening, moved, closing }) => ({
    name,
    amounts: hasFrom ? [...opening, ...moved, ...closing] : closing,
  }))
  const total = { name: 'total', amounts: heading.map((_, at) => sumOf(rows.map(({ amounts }) => amounts[at] ?? 0n))) }
  const cells = [...rows, total].map(({ name, amounts }) => [
    name,
    ...amounts.map((amount) => (amount === undefined ? '' : show(amount))),
  ])
  return columns([['account', ...heading], ...cells], [1, 2, 3, 4, 5, 6])
}

function linesOf(books: TrialBalance, { from, through }: BooksFlags): string[] {
  const hasFrom = from !== undefined
  const { ledger, unit, timeZone, sum, owed, expired, expiring = 0n } = present(books, hasFrom)
  const { show } = scaleOf(books.totals.unit)
  const days = `${hasFrom ? `from ${from} ` : ''}through ${through} (${timeZone})`
  return [
    `${ledger} (${unit}) ${days}, with ${counted(books.totals.periodEntries, 'entry', 'entries')}`,
    ...tableOf(books, hasFrom),
    `The accounts sum to ${show(sum)}. Owed: ${show(owed)}.`,
    ...(expired === undefined
      ? []
      : [`Written off as expired: ${show(expired)}. Still in wallets with a deadline: ${show(expiring)}.`]),
    ...standingOf(books),
  ]
}

export async function trialBalance(flags: BooksFlags): Promise<void> {
  const { from, through } = flags
  const all = await readBooks(flags)
  const ledgers = all.map((books) => present(books, from !== undefined))
  await print(flags, { from, through, ledgers }, () => eachLedger(all, (books) => linesOf(books, flags)))
  checkBalanced(all)
}
