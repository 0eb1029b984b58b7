import { operationOf } from '../../contract/operations.js'
import type { UnitOfWork } from '../../store/write/unit-of-work.js'
import type { Command } from '../../wallets/command.js'
import type { Counterparty, Decision } from '../../wallets/decision.js'
import type { Hold } from '../../wallets/hold.js'
import { MOST_WAITS_A_REFUND } from '../../wallets/payees/waiting.js'
import { isRefusal } from '../../wallets/refusal.js'
import type { WalletId } from '../../wallets/wallet.js'
import { peekAll, type Touch } from './handler.js'

// The wallets that a command touches. Those that give back a refund are known only from its hold.

export const walletOf = ({ ledger, wallet }: Command): WalletId => ({ ledger, id: wallet })

const othersOf = (command: Command, hold?: Hold) =>
  operationOf(command.op)
    .counterparties(command, hold)
    .map(({ id, refs = [], isSpared }) => ({
      wallet: { ledger: command.ledger, id },
      refs: isSpared ? [] : refs,
      isSpared,
    }))

/** Its own wallet first. */
export const touchesOf = (command: Command, hold?: Hold): Touch[] => [
  { ...walletOf(command), ref: command.ref, addsExpiring: command.op === 'credit' && command.expiresAt !== undefined },
  ...othersOf(command, hold).map(({ wallet }) => wallet),
]

/** Loads all that the command is decided on. */
export async function peekCommand(work: UnitOfWork, command: Command): Promise<Touch[]> {
  await peekAll(work, touchesOf(command))
  const hold = command.ref === undefined ? undefined : await work.peekHold(walletOf(command), command.ref)
  if (!hold?.payees) return touchesOf(command)

  const loads = othersOf(command, hold).flatMap(({ wallet, refs }) => [
    work.peekWallet(wallet),
    ...refs.map((ref) => work.peekHold(wallet, ref)),
  ])
  await Promise.all(loads)
  return touchesOf(command, hold)
}

/** Their holds are only peeked at, since there may be too many to depend on: see `dependOnHolds`. */
export function readCounterparties(
  work: UnitOfWork,
  command: Command,
  hold: Hold | undefined,
): Promise<Counterparty[]> {
  return Promise.all(
    othersOf(command, hold)
      .filter(({ isSpared }) => !isSpared)
      .map(async ({ wallet: id, refs }) => {
        const [wallet, holds] = await Promise.all([
          work.wallet(id),
          Promise.all(refs.map((ref) => work.peekListedHold(id, ref))),
        ])
        return { wallet, holds: holds.filter(({ status }) => status === 'active') }
      }),
  )
}

/** A command depends on the counterparties' holds that it changes, and a refusal on as many as it could have changed. */
export async function dependOnHolds(work: UnitOfWork, all: readonly Counterparty[], decision: Decision): Promise<void> {
  const holds = all.flatMap(({ wallet, holds = [] }) => holds.map(({ ref }) => ({ wallet, ref })))
  const used = isRefusal(decision)
    ? holds.slice(0, MOST_WAITS_A_REFUND)
    : holds.filter(({ wallet, ref }) =>
        decision.some((change) => change.wallet === wallet.id && change.hold?.ref === ref),
      )
  for (const { wallet, ref } of used) await work.hold(wallet, ref)
}
