import { fingerprint } from '../../store/format/fingerprint.js'
import type { UnitOfWork } from '../../store/write/unit-of-work.js'
import type { Command } from '../../wallets/command.js'
import { refuse } from '../../wallets/refusal.js'
import { apply, applyAll, isBackdated, receiptOf, replay } from './apply.js'
import { peekCommand, touchesOf, walletOf } from './counterparties.js'
import { loadSettlement, settlementOf } from './finish.js'
import { type Handler, joinScopes, type Scope } from './handler.js'
import type { Task } from './task.js'

export const RECEIVER_PREFIX = 'receiver:'

/** The order that may yet add to what this command can refund. */
async function orderBehind(work: UnitOfWork, command: Command): Promise<string | undefined> {
  const hold = command.op === 'refund' ? await work.peekHold(walletOf(command), command.ref) : undefined
  return hold?.status === 'active' ? hold.order : undefined
}

/** What has shipped can be refunded at once, so a refund doesn't wait for the event that settles it. */
async function settlementBefore(work: UnitOfWork, command: Command): Promise<Task<'settle'> | undefined> {
  const id = await orderBehind(work, command)
  return settlementOf(id === undefined ? undefined : await work.peekOrder(id))
}

/** Makes the answer depend on there having been nothing to settle first. */
async function dependOnOrders(work: UnitOfWork, commands: readonly Command[]): Promise<void> {
  for (const command of commands) {
    const id = await orderBehind(work, command)
    if (id !== undefined) await work.order(id)
  }
}

async function load(work: UnitOfWork, command: Command, time: number): Promise<Scope> {
  const [first, wallets] = await Promise.all([
    settlementBefore(work, command),
    peekCommand(work, command),
    // Loading for a replay here lets all the replays of a batch share one call.
    replay(work, command),
    isBackdated(work, command, time) && work.peekClosedThrough(walletOf(command)),
  ])
  return first ? joinScopes([{ wallets }, await loadSettlement(work, first, time)]) : { wallets }
}

export const commandHandler: Handler<'command'> = {
  scope: ({ command }) => ({ wallets: touchesOf(command) }),
  load: (work, { command }, time) => load(work, command, time),
  prerequisite: (work, { command }) => settlementBefore(work, command),

  async replay(work, { command, actor, permissions }) {
    const replayed = await replay(work, command)
    const earlier = replayed?.entry?.actor ?? actor
    // Two senders may number their events alike, and then the second's is no repeat.
    if (!permissions && earlier !== actor && earlier.startsWith(RECEIVER_PREFIX)) {
      const detail = `This wallet has used that key for an event of ${earlier}. Give one receiver a keyPrefix.`
      return refuse('IDEMPOTENCY_CONFLICT', { detail })
    }
    return replayed
  },

  async decide(work, { command, actor, permissions }, moment) {
    await dependOnOrders(work, [command])
    return apply(work, command, { actor, permissions }, moment)
  },
}

export const atomicHandler: Handler<'atomic'> = {
  scope: ({ commands }) => ({ wallets: commands.flatMap((command) => touchesOf(command)) }),

  load: async (work, { commands }, time) =>
    joinScopes(await Promise.all(commands.map((command) => load(work, command, time)))),

  prerequisite: async (work, { commands }) =>
    (await Promise.all(commands.map((command) => settlementBefore(work, command)))).find(Boolean),

  async replay(work, { commands }) {
    const replays = await Promise.all(commands.map((command) => replay(work, command)))
    if (replays.every((each) => each !== undefined)) return replays
  },

  async decide(work, { commands, actor, permissions }, moment) {
    const receipts = await Promise.all(commands.map((command) => receiptOf(work, command)))
    // Keys are checked before anything else, so even the refusal of the first command depends on them all.
    for (const [at, command] of commands.entries()) {
      if (!receipts[at]) await work.expectUnused(walletOf(command), command.key as string)
    }
    if (receipts.every((receipt) => !receipt)) {
      await dependOnOrders(work, commands)
      return applyAll(work, commands, { actor, permissions, atomic: true }, moment)
    }

    // The used keys may be the visible half of this very batch, sent twice.
    work.transaction.usedUnversioned()
    const other = commands.findIndex((command, at) => receipts[at] && receipts[at].fingerprint !== fingerprint(command))
    if (other >= 0) return { result: refuse('IDEMPOTENCY_CONFLICT', { index: other }) }
    const detail = "Only some of this atomic batch's keys are used, so it is neither new nor a repeat."
    return { result: refuse('IDEMPOTENCY_CONFLICT', { index: receipts.findIndex(Boolean), detail }) }
  },
}
