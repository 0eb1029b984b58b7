import { WALLETS } from '../../../../shared/audit/ledger-totals.js'
import type { TrialBalance } from '../../../../shared/audit/trial-balance.js'
import {
  type BooksFlags,
  checkBalanced,
  closingIn,
  eachLedger,
  headOf,
  owedIn,
  readBooks,
  standingOf,
} from '../books.js'
import { BOM, csv } from '../csv.js'
import { CliError, EXIT } from '../errors.js'
import { type Sorter, withSorter } from '../sorter.js'
import { counted, longColumns, print, scaleOf, warn, writeAll } from '../terminal.js'

export interface BalancesFlags extends BooksFlags {
  format: 'table' | 'csv' | 'json'
  bom?: boolean
}

/** Amounts are in minor units. */
interface WalletRow {
  readonly wallet: string
  readonly balance: string
  readonly owed: string
}

type Wallets = Sorter<WalletRow>

function* figuresIn(wallets: Wallets, { ledger }: TrialBalance) {
  for (const row of wallets.rows(ledger)) {
    const [balance, owed] = [BigInt(row.balance), BigInt(row.owed)]
    const [inCredit, inDebit] = balance < 0n ? [0n, -balance] : [balance, 0n]
    yield { wallet: row.wallet, balance, owed, inCredit, inDebit }
  }
}

const present = (books: TrialBalance, wallets: Wallets) => ({
  ...headOf(books),
  ...books.totals.closingWallets,
  balance: closingIn(books, WALLETS),
  owed: owedIn(books),
  wallets: wallets.rows(books.ledger),
})

function titleOf(books: TrialBalance, through: string): string {
  const { ledger, unit, timeZone } = headOf(books)
  return `${ledger} (${unit}) through ${through} (${timeZone})`
}

function summaryOf(books: TrialBalance): string[] {
  const { show } = scaleOf(books.totals.unit)
  const { inCredit, inDebit } = books.totals.closingWallets
  return [
    `In credit: ${show(inCredit.total)} in ${counted(inCredit.count, 'wallet')}. ` +
      `In debit: ${show(-inDebit.total)} in ${counted(inDebit.count, 'wallet')}. Owed: ${show(owedIn(books))}.`,
    ...standingOf(books),
  ]
}

function* linesOf(books: TrialBalance, wallets: Wallets, through: string): Generator<string> {
  const { show } = scaleOf(books.totals.unit)
  function* rows() {
    yield ['wallet', 'in credit', 'in debit', 'owed']
    for (const { wallet, inCredit, inDebit, owed } of figuresIn(wallets, books)) {
      yield [wallet, inDebit ? '' : show(inCredit), inDebit ? show(inDebit) : '', owed ? show(owed) : '']
    }
    // No id has a space, so this can't be taken for a wallet.
    const { inCredit, inDebit } = books.totals.closingWallets
    yield ['all wallets', show(inCredit.total), show(-inDebit.total), show(owedIn(books))]
  }
  yield titleOf(books, through)
  yield* longColumns(rows, [1, 2, 3])
  yield* summaryOf(books)
}

const CSV_HEADING =
  'through ledger wallet balance in_credit in_debit owed balance_minor owed_minor unit time_zone final'

/** It has no row of totals, which a sum over a column would count again. */
function* csvOf(all: readonly TrialBalance[], wallets: Wallets, { through, bom }: BalancesFlags): Generator<string> {
  yield (bom ? BOM : '') + csv([CSV_HEADING.split(' ')])
  for (const books of all) {
    const { ledger, unit, timeZone, final } = headOf(books)
    const { show } = scaleOf(books.totals.unit)
    for (const { wallet, balance, inCredit, inDebit, owed } of figuresIn(wallets, books)) {
      const decimals = [balance, inCredit, inDebit, owed].map((amount) => ({ digits: show(amount) }))
      yield csv([[through, ledger, wallet, ...decimals, balance, owed, unit, timeZone, `${final}`]])
    }
  }
}

export async function balances(flags: BalancesFlags): Promise<void> {
  const { through } = flags
  const format = flags.json ? 'json' : flags.format
  if (flags.bom && format !== 'csv') throw new CliError('--bom is for CSV. Pass --format csv too.', EXIT.usage)

  await withSorter(async (wallets: Wallets) => {
    const all = await readBooks(flags, {
      add: ({ ledger, id }, { balance, owed }) =>
        wallets.add([ledger, id], { wallet: id, balance: `${balance}`, owed: `${owed}` }),
      clear: () => wallets.clear(),
    })
    if (format === 'csv') {
      await writeAll(csvOf(all, wallets, flags))
      await warn([...eachLedger(all, (books) => [titleOf(books, through), ...summaryOf(books)])])
    } else {
      const result = { through, ledgers: all.map((books) => present(books, wallets)) }
      await print({ json: format === 'json' }, result, () =>
        eachLedger(all, (books) => linesOf(books, wallets, through)),
      )
    }
    checkBalanced(all)
  })
}
