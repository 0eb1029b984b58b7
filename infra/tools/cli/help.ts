import type { FindingCode } from '../../../shared/audit/report.js'
import { columns } from './terminal.js'

// What each verb's --help says after its options: its output, and what it refuses.

const FINDINGS: Record<FindingCode, string> = {
  GAP: 'Entries are missing',
  COUNTER: "Entries' numbers skip or repeat",
  TIME: 'An entry is earlier than the one before, or is booked after it was made',
  LEGS: "An entry's legs don't follow from its type and its amount",
  TOTALS: "An entry's totals don't follow from the entry before",
  WALLET: 'A wallet differs from its entries',
  HOLD: 'A hold differs from its entries',
  OPEN_HOLDS: "A wallet's list of open holds differs from its entries",
  BUDGET: 'A budget differs from its entries',
  ALERT: "An entry has a fellBelow that it didn't fall below. A missing one isn't found",
  KEY: "An entry's key is missing or points elsewhere, so a repeat is unsafe",
  ORPHAN: "An item belongs to no wallet's history",
  CLEARING: 'A transfer has only one side',
  ORDER: 'An order, its history, its tenders, its payees and its holds disagree',
  BOOKS: 'The copy in --books is damaged, or differs other than by being behind',
  REWIND: 'A rewind was stopped halfway',
  INDEX: "An item's index keys are wrong, so lists or the sweeper may miss it",
  UNIT: "Items are in another unit than their ledger's first write",
  UNREADABLE: "An item is malformed, misplaced, of a newer format or not Earmark's",
}

const SIGNS = `In JSON and CSV, credits are positive and debits negative. Columns that end in
_minor are in minor units.`

const OF_LEDGERS = `--json has "ledgers", each with unit, exponent, timeZone, final, closedThrough,`

export const NOTES: Readonly<Record<string, string>> = {
  explain: "It shows the wallet's snapshot as a sum, with its holds and the credit that will expire.",

  statement: `Each day's last row has that day's closing balance.

--json has opening, closing and entries, each with its signed change and its
running { balance, owed }.`,

  find: `It searches every ledger that you may read, and exits with 0 if there is no match.

--json has the ledgers searched, and orders and entries as the API gives them.`,

  audit: ['One fault can cause several findings:', ...columns(Object.entries(FINDINGS))].join('\n'),

  'trial-balance': `It shows wallets in credit and in debit apart, and any credit that has expired or
is still to. A wallet can change sides, so with --from the two share one row of
movements.

${SIGNS} All wallets together are the account wallet:*.

${OF_LEDGERS}
accounts and their total, wallets as inCredit and inDebit, entries, sum and owed.
With --from, an account also has opening, closing and unsigned debits and
credits, and a ledger openingWallets and periodEntries.`,

  balances: `It lists each wallet that has anything booked. A balance includes what is held.

${OF_LEDGERS}
inCredit, inDebit, balance, owed and wallets.`,

  export: `It writes the entries with legs, by booking day, ledger, wallet and seq. No row
has a balance for a booking day. CSV has a row for each leg. JSON Lines has each
entry as the API gives it, with unit, exponent, and its wallet's lastSeq and
lastJournalSeq when it was read.

${SIGNS}`,

  journal: `It writes each account's net movement, with no tax. In --accounts, give a code
for Xero, a name or Parent:Subaccount for QuickBooks Online, and a number or else
a name for NetSuite. "wallets", or "wallet:*", is all wallets together. A ledger
with more than two decimal places needs "rounding" too, unless its sums are whole
cents.

Xero takes 300 lines. NetSuite takes 10 digits before the point, and any
subsidiary and currency as defaults of the import.`,

  reconcile: `It reads the file as import does, with the fields reference, amount and any
currency. It adds up each reference, passes over legs that cancel out, and exits
with 1 if there is a difference.

Of Stripe's report it takes gross, and the first of source_id, payment_intent_id,
charge_id and balance_transaction_id that the books have. Stripe's own fees,
taxes, payouts, top-ups and reserves are totalled apart unless you have booked them.

--json has the totals file, books and leftOut, then matched and differences, whose
kind is missing_in_books, missing_in_file or another_amount.`,

  'dead-letters': `--json has "data", each with id, sentAt, receiver, event, command, problem or
undelivered, and body, which is the message exactly as it came.`,

  rewind: `It publishes nothing, and a ledger's unit and time zone stay fixed. If it is
stopped, run it again. It refuses, and writes nothing, given:
  the table in use or, with --apply, any with a stream, since a stack may be writing;
  a time within a minute of a closing, since it can't tell which came first;
  a later time than that of a rewind which was stopped, since some of what came
    between is gone;
  an unreadable item, or a gap before the time. Without --apply it still lists
    what came later.`,
}
