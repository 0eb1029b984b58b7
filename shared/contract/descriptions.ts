import type { RefusalCode } from '../wallets/refusal.js'
import type { Json, ReplyName } from './replies.js'

// What the OpenAPI file says that no schema does. It stands apart from them, so that no function's bundle carries it.

/** The fields of replies whose names don't say it all. */
export const FIELDS: { readonly [Name in ReplyName]?: Partial<Record<keyof Json<Name>, string>> } = {
  Wallet: {
    balance: 'What has come in, less what has been taken. Credit in use makes it negative.',
    held: 'What remains on the active holds.',
    owed: "What was billed when the funds weren't there.",
    available: 'balance + creditLimit - held - owed.',
    expiring: 'Available funds that expire, soonest first. Only a read of the wallet has more than 50 rows.',
    expiringLater: 'The sum of the rows that expiring leaves out.',
    version: 'The seq of its last entry, or 0 if it was never written.',
    heldIncludesLapsed: 'held still counts some holds that have lapsed, and balance may count funds that have expired.',
  },
  Hold: {
    status: "Only an active hold counts in its wallet's held. A voided one was released before it was placed.",
    amount: 'captured + released + remaining.',
    overage: 'What was billed beyond its amount.',
    refunded: 'What was given back.',
    expiryRecorded: 'False until the hold.expired entry is written. Only a recorded expiry is final.',
    expiring: 'For each deadline of its funds that expire, what remains held and what can be refunded.',
    payees: 'What each party was paid and has given back, in the order first paid, with settlement last.',
    actor: "Who placed it. Its notes are from then too, and later commands' are on their entries.",
  },
  Entry: {
    seq: "Its number among the wallet's entries, from 1 with no gaps.",
    holdSeq: "The same among the wallet's hold.* entries.",
    journalSeq: "The same among the wallet's entries with legs.",
    at: 'When it was written.',
    bookedOn: "The day that it counts in, in the ledger's time zone.",
    counterparty: "The other wallet of a transfer. On a payee's entry, the payer.",
    counterpartyRef: "On a payee's entry, the payer's hold.",
    waitingRef: "The ref of the hold in which a payee's share waits.",
    payees: "On the payer's entry, each payee's share.",
    fellBelow: "The amounts of alertBelow that it took the wallet's level below.",
    wallet: 'As it stood right after the entry was written, not on its booking day.',
    hold: 'As it stood right after the entry was written.',
    actor: "A token's sub, iam:role/NAME, iam:user/NAME, receiver:NAME, or earmark for what follows by itself.",
  },
  Result: {
    wallet: 'It includes any write-off or collection that followed the entry.',
    entry: 'Null if nothing needed to change.',
  },
  Snapshot: { holds: "They add up to the wallet's held, unless truncated." },
  Order: {
    lines: "Its total and then its reserve, with what has shipped and what the order's own refunds gave back.",
    tenders: "Each tender's share of the total.",
    updatedBy: 'The actor of its latest change. Its history has the earlier ones.',
    part: 'The row of history that this reply or event is about.',
  },
  OrderChange: {
    id: 'Of the shipment, amendment or refund.',
    lines: 'What the step placed, shipped, set or refunded.',
    tenders: "Each tender's share of the step. An amendment's are the new whole shares.",
  },
  Budget: { used: 'spent + held.' },
  Period: { closedThrough: 'Null until a day is closed.' },
  Problem: {
    code: 'Branch on this, since the wording may change.',
    index: "The batch's command that was refused.",
    wallet: "The order's line, the payee or the party that a refusal is about.",
    available: 'What the command could have taken, of the funds that it may use.',
    requested: 'For a raise, the increase.',
  },
  WalletPage: { unreadable: "The ids of wallets that were left out because they can't be read." },
}

type Further = Exclude<keyof Json<'Problem'>, 'status' | 'code' | 'title' | 'detail'>

/** What a problem may have besides its status, code, title and detail. */
export const FURTHER_FIELDS: Partial<Record<RefusalCode, readonly Further[]>> = {
  INVALID_REQUEST: ['field'],
  LEDGER_NOT_FOUND: ['ledger'],
  HOLD_CONFLICT: ['hold'],
  HOLD_CLOSED: ['hold'],
  HOLD_EXPIRED: ['hold'],
  HOLD_OWNED_BY_ORDER: ['hold'],
  VERSION_CONFLICT: ['hold', 'expectedVersion'],
  INSUFFICIENT_FUNDS: ['available', 'requested', 'wallet'],
  FUNDS_AMBIGUOUS: ['account'],
  REFUND_AMBIGUOUS: ['hold', 'payees'],
  BUDGET_EXCEEDED: ['budget', 'per', 'max', 'used', 'requested', 'resetsAt'],
  LIMIT_IN_USE: ['inUse', 'requested'],
  DEADLINE_PASSED: ['deadline', 'now'],
  TOO_MANY_DEADLINES: ['deadline'],
  EXCEEDS_REMAINING: ['hold', 'remaining', 'requested'],
  EXCEEDS_CAPTURED: ['hold', 'refundable', 'requested', 'wallet', 'account'],
  BELOW_CAPTURED: ['hold', 'captured', 'requested'],
  PAYEES_EXCEED_AMOUNT: ['requested', 'amount', 'field'],
  AMOUNT_OUT_OF_RANGE: ['requested'],
  PERIOD_CLOSED: ['bookedOn', 'closedThrough'],
  PERIOD_INVALID: ['closedThrough'],
}
