import { type Command, decide } from '../../../../../shared/wallets/command.js'
import { UTC } from '../../../../../shared/wallets/day.js'
import type { Entry, Outcome } from '../../../../../shared/wallets/entry.js'
import { type Hold, holdAsOf, remaining, SERVICE, withoutLapsed } from '../../../../../shared/wallets/hold.js'
import { expire } from '../../../../../shared/wallets/operations/expire.js'
import { closePeriod, type Period } from '../../../../../shared/wallets/period.js'
import { type Posted, post } from '../../../../../shared/wallets/post.js'
import { isRefusal, type Refusal, refuse } from '../../../../../shared/wallets/refusal.js'
import { blank, type Wallet, type WalletId } from '../../../../../shared/wallets/wallet.js'

/**
 * Stands in for the table and the clock, for one wallet with one hold. It has no rules about money:
 * every decision is made by shared/wallets.
 */
export interface Sandbox {
  readonly now: number
  readonly wallet: Wallet
  readonly hold?: Hold
  readonly period?: Period
  readonly entries: readonly Entry[]
  readonly receipts: ReadonlyMap<string, { readonly command: Command; readonly outcome: Outcome }>
}

export interface Turn {
  readonly sandbox: Sandbox
  /** Only a command has these. */
  readonly command?: Command
  readonly reply?: Outcome | Refusal
  readonly replayed?: boolean
}

export type Move = (sandbox: Sandbox) => Turn

const ACTOR = 'checkout'

export const emptySandbox = (id: WalletId, now: number): Sandbox => ({
  now,
  wallet: blank(id),
  entries: [],
  receipts: new Map(),
})

const store = (sandbox: Sandbox, { outcome, entries }: Posted): Sandbox => ({
  ...sandbox,
  wallet: outcome.wallet,
  hold: outcome.hold ?? sandbox.hold,
  entries: [...sandbox.entries, ...entries],
})

export const sweep: Move = (sandbox) => {
  const state = { ...sandbox, actor: SERVICE, timeZone: UTC }
  const posted = post(state, expire(state))
  return isRefusal(posted) ? { sandbox, reply: posted } : { sandbox: store(sandbox, posted) }
}

/** In the service's order: a replay first, then any expiry that is due, then the command. */
export const send =
  (command: Command): Move =>
  (before) => {
    const { key, ref } = command
    const receipt = key === undefined ? undefined : before.receipts.get(key)
    if (receipt?.command === command) return { sandbox: before, command, reply: receipt.outcome, replayed: true }

    const { sandbox } = sweep(before)
    if (receipt) return { sandbox, command, reply: refuse('IDEMPOTENCY_CONFLICT') }

    const { wallet, hold, now, period } = sandbox
    const named = hold?.ref === ref ? hold : undefined
    const books = { wallet, hold: named, now, actor: ACTOR, timeZone: UTC, closedThrough: period?.closedThrough }
    const posted = post(books, decide(books, command), command)
    if (isRefusal(posted)) return { sandbox, command, reply: posted }

    const receipts = new Map(sandbox.receipts)
    if (key !== undefined) receipts.set(key, { command, outcome: posted.outcome })
    return { sandbox: { ...store(sandbox, posted), receipts }, command, reply: posted.outcome }
  }

/** The clock only goes forward. */
export const waitUntil =
  (time: number): Move =>
  (sandbox) => ({ sandbox: { ...sandbox, now: Math.max(sandbox.now, time) } })

export const closeBooks =
  (closedThrough: string): Move =>
  (sandbox) => {
    const { ledger } = sandbox.wallet
    const period = closePeriod(
      sandbox.period,
      { ledger, closedThrough },
      { actor: ACTOR, now: sandbox.now, timeZone: UTC },
    )
    return isRefusal(period) ? { sandbox, reply: period } : { sandbox: { ...sandbox, period } }
  }

export const play = (start: Sandbox, moves: readonly Move[]): Sandbox =>
  moves.reduce((sandbox, move) => move(sandbox).sandbox, start)

/** What a read would show, which a deadline changes before anything is stored. */
export function read({ wallet, hold, now }: Sandbox): { wallet: Wallet; hold?: Hold } {
  const shown = hold && holdAsOf(hold, now)
  return { wallet: withoutLapsed(wallet, shown?.unrecorded ? [remaining(hold)] : []), hold: shown }
}
