import type { Draft } from '../decision.js'
import { type Hold, remaining } from '../hold.js'
import { ifAny } from '../payees/party.js'
import { isWaitingRef } from '../payees/waiting.js'
import { unheld, type Wallet } from '../wallet.js'
import { amountIn, dueBy, joined, type Lots, merged, NEVER, split } from './lots.js'

// Which funds an entry uses and frees. Operations state only amounts, so none can get a deadline wrong.

export interface States {
  readonly wallet: Wallet
  readonly hold?: Hold
}

/** Where the funds that expire are, as far as one entry can reach. */
interface Places {
  readonly available: Lots
  readonly held: Lots
  readonly taken: Lots
}

/** A hold can be raised and captured without end, and each of its entries has a copy of its lists. */
const MOST_LOTS = 120
const KEPT_LOTS = 60

/** Gives `after`, whose totals are already right, with its lots. `asOf` is when the entry takes effect. */
export function followLots(before: States, draft: Draft, after: States, asOf: number): States {
  const { expiring } = before.wallet
  if (!expiring && !before.hold?.taken && draft.expiresAt === undefined) return after

  const start = {
    available: expiring?.available ?? [],
    held: before.hold?.expiring ?? [],
    taken: before.hold?.taken ?? [],
  }
  const moved = move(start, before, draft, after)
  // A hold keeps its soonest funds, so what it frees is the latest.
  const [kept, freed] = split(moved.held, remaining(after.hold))
  const held = (expiring?.held ?? 0n) + amountIn(kept) - amountIn(start.held)
  const available = repaySpent(merged(moved.available, freed), after.wallet.balance - held, asOf)
  const drawnOn = [...kept, ...moved.taken].map(({ expiresAt }) => expiresAt)
  const everHeld = [...new Set([...(expiring?.everHeld ?? []), ...drawnOn])].filter(
    (deadline) => deadline > after.wallet.at && deadline < NEVER,
  )

  const hasAny = available.length > 0 || held > 0n || everHeld.length > 0
  return {
    wallet: { ...after.wallet, expiring: hasAny ? { available, held, everHeld } : undefined },
    hold: after.hold && {
      ...after.hold,
      expiring: compacted(kept, asOf),
      taken: compacted(moved.taken, asOf),
    },
  }
}

function move(places: Places, before: States, draft: Draft, after: States): Places {
  const { available, held, taken } = places
  const { type, amount, expiresAt = NEVER } = draft
  const paid = before.wallet.balance - after.wallet.balance
  const isLasting = (draft.funds ?? after.hold?.funds) === 'lasting'
  /** Splits what is available by how much of it goes when this much is drawn. */
  const draw = (drawn: bigint) => split(available, isLasting ? amountIn(available) - unheld(after.wallet) : drawn)

  if (type === 'wallet.credited') return { ...places, available: withBack(available, [{ expiresAt, amount }]) }
  if (type === 'wallet.debited' && expiresAt < NEVER) {
    const rest = available.map((lot) =>
      lot.expiresAt === expiresAt ? { expiresAt, amount: lot.amount - amount } : lot,
    )
    return { ...places, available: joined(rest) }
  }
  if (type === 'hold.refunded') {
    const [back, rest] = split(taken.toReversed(), amount)
    return { held, available: withBack(available, back), taken: rest.toReversed() }
  }
  if (type === 'hold.captured') {
    const covered = (after.hold?.captured ?? 0n) - (before.hold?.captured ?? 0n)
    const [fromHold, stillHeld] = split(held, covered)
    const [fromWallet, rest] = draw(paid - covered)
    const overage = filledTo(fromWallet, amount - covered)
    const more = [...filledTo(fromHold, covered), ...(isLasting ? [...overage.slice(-1), ...fromWallet] : overage)]
    return { available: rest, held: stillHeld, taken: [...taken, ...more] }
  }
  if (after.hold) {
    // A share that waits is the very money that was paid, which lasts.
    const raise = isWaitingRef(after.hold.ref) ? 0n : after.wallet.held - before.wallet.held
    const [used, rest] = draw(raise)
    return { taken, available: rest, held: merged(held, used) }
  }
  return { ...places, available: draw(paid)[1] }
}

/** Funds that are still good pay back the credit that is spent. `balance` leaves out the expiring funds that are held. */
function repaySpent(available: Lots, balance: bigint, asOf: number): Lots {
  const due = dueBy(available, asOf)
  return [...due, ...split(available.slice(due.length), amountIn(available) - balance)[1]]
}

/** A long list loses the order of its older lots, and tells past deadlines apart no more. No amount changes. */
function compacted(lots: Lots, asOf: number): Lots | undefined {
  let all = joined(lots)
  if (all.length > MOST_LOTS) all = joined([...merged(all.slice(0, -KEPT_LOTS)), ...all.slice(-KEPT_LOTS)], asOf)
  // Whatever a hold took before its first lot lasts, so that needn't be listed.
  if (all[0]?.expiresAt === NEVER) all = all.slice(1)
  return ifAny(all)
}

const withBack = (available: Lots, back: Lots) => merged(available, back).filter(({ expiresAt }) => expiresAt < NEVER)

const filledTo = (lots: Lots, amount: bigint): Lots => [...lots, { expiresAt: NEVER, amount: amount - amountIn(lots) }]
