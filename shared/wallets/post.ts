import type { Change, Decision, Posting, State } from './decision.js'
import { dayOf, type Entry, type Outcome } from './entry.js'
import { guard, isOutOfRange } from './guard.js'
import { remaining, SERVICE } from './hold.js'
import { accountOf, net, RECEIVABLE } from './legs.js'
import { collect } from './operations/collect.js'
import { isRefusal, type Refusal, refuse } from './refusal.js'
import type { Wallet } from './wallet.js'

export interface Books extends State {
  /** The wallet that a transfer pays. */
  readonly counterparty?: Wallet
  /** The ledger's last closed day. Only a backdated posting needs it. */
  readonly closedThrough?: string
}

export interface Posted {
  readonly outcome: Outcome
  /** All that must be stored together, in order. */
  readonly entries: readonly Entry[]
}

type Stamp = Posting & { readonly key?: string }

/** Turns a decision into guarded, numbered entries, each followed by the collection that it makes possible. */
export function post(books: Books, decision: Decision, stamp: Stamp = {}): Refusal | Posted {
  if (isRefusal(decision)) return decision
  if (!decision) return { outcome: { wallet: books.wallet, hold: books.hold }, entries: [] }

  const { now, actor, counterparty, closedThrough } = books
  const entry = enter(books, decision, stamp)
  const entries = withCollection(entry)
  const outcome = { wallet: (entries[1] ?? entry).wallet, hold: entry.hold, entry }

  if (decision.mirror) {
    if (!counterparty) throw new Error(`${decision.type} needs its counterparty's wallet`)
    // A key belongs to the wallet that the command was sent to.
    const received = enter({ wallet: counterparty, now, actor }, decision.mirror, { ...stamp, key: undefined })
    entries.push(...withCollection(received))
  }

  if (entries.some(isOutOfRange)) return refuse('AMOUNT_OUT_OF_RANGE', { requested: decision.amount })
  if (entry.legs && closedThrough !== undefined && entry.bookedOn <= closedThrough) {
    return refuse('PERIOD_CLOSED', { bookedOn: entry.bookedOn, closedThrough })
  }
  return { outcome, entries }
}

function withCollection(entry: Entry): Entry[] {
  const { wallet } = entry
  const collection = collect(wallet)
  return collection ? [entry, enter({ wallet, now: wallet.at, actor: SERVICE }, collection, {})] : [entry]
}

function enter(before: State, change: Change, { key, reason, metadata, bookedOn }: Stamp): Entry {
  const { now, actor } = before
  const { type, amount, legs, counterparty } = change
  const hold = change.hold && { ...change.hold, version: change.hold.version + 1, updatedAt: now }
  const wallet: Wallet = {
    ...before.wallet,
    ...change.settings,
    balance: before.wallet.balance + net(legs, accountOf(before.wallet)),
    held: before.wallet.held + (hold ? remaining(hold) - remaining(before.hold) : 0n),
    owed: before.wallet.owed - net(legs, RECEIVABLE),
    version: before.wallet.version + 1,
    holdSeq: before.wallet.holdSeq + (hold ? 1 : 0),
    journalSeq: before.wallet.journalSeq + (legs ? 1 : 0),
    at: now,
  }
  bookedOn ??= dayOf(now)
  const entry = { type, amount, bookedOn, actor, key, counterparty, reason, metadata, wallet, hold, legs }
  guard(before, entry)
  return entry
}
