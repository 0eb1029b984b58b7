import { type Hold, remaining, withoutLapsed } from '../wallets/hold.js'
import type { Wallet, WalletId } from '../wallets/wallet.js'
import { entriesOf } from './history.js'
import { blankWallet, HOLD, type StoredWallet, WALLET } from './items.js'
import { holdKey, throughTime, walletKey } from './keys.js'
import {
  asOpen,
  byPosition,
  isLapsed,
  type OpenHold,
  positionOf,
  ROW,
  rowKey,
  rowsMayHaveLapsed,
  rowsOf,
} from './open-holds.js'
import { TornRead } from './patience.js'
import { MAX_ITEMS } from './schema.js'
import type { Session } from './session.js'
import { take } from './table.js'

// Reads of one version of a wallet together with its open holds, with lapsed holds shown as expired.

export interface Observed {
  readonly asOf: number
  /** Less its lapsed holds. */
  readonly wallet: Wallet
  /** Active holds, soonest deadline first. */
  readonly holds: readonly { readonly position: string; readonly hold: Hold }[]
  /** Where a further page would start, if there may be one. */
  readonly next?: string
}

export interface HoldsWanted {
  readonly after?: string
  readonly limit: number
}

/** How far ahead to look for deadlines, since a commit made during the read moves its time on. */
const LOOKAHEAD_MS = 2000

const timeOf = (session: Session, { wallet }: StoredWallet) => Math.max(session.patience.clock.now(), wallet.at)

const lessLapsed = (wallet: Wallet, open: Iterable<OpenHold>, now: number) =>
  withoutLapsed(
    wallet,
    [...open].filter((hold) => isLapsed(hold, now)).map(([, rest]) => BigInt(rest)),
  )

const load = async (session: Session, id: WalletId) =>
  (await session.get(WALLET, walletKey(id))) ?? blankWallet(id, session.ledgers)

/** One call, unless spilled holds may have lapsed. */
export async function observeWallet(session: Session, id: WalletId, loaded?: StoredWallet): Promise<Wallet> {
  const stored = loaded ?? (await load(session, id))
  const now = timeOf(session, stored)
  if (!rowsMayHaveLapsed(stored.open, now)) return lessLapsed(stored.wallet, stored.open.inline, now)
  return (await observeFrom(session, stored)).wallet
}

export const observeHolds = async (session: Session, id: WalletId, wanted: HoldsWanted): Promise<Observed> =>
  observeFrom(session, await load(session, id), wanted)

/**
 * Reads the holds, then the wallet again, and lays the entries in between over them. It doesn't wait for a busy
 * wallet to go quiet.
 */
async function observeFrom(session: Session, first: StoredWallet, wanted?: HoldsWanted): Promise<Observed> {
  const { table } = session
  const id = first.wallet
  const start = timeOf(session, first)
  if (first.wallet.held === 0n) return { asOf: start, wallet: first.wallet, holds: [] }

  const { after = '', limit = 0 } = wanted ?? {}
  const horizon = start + LOOKAHEAD_MS
  const pageStart = [after, throughTime(start)].sort()[1]
  const [lapsing, listed] = await Promise.all([
    // Only the first page can be a snapshot, and only a snapshot shows the wallet.
    !after && rowsMayHaveLapsed(first.open, horizon) ? take(rowsOf(table, id, { dueBy: horizon })) : [],
    wanted && first.open.spilled ? take(rowsOf(table, id, { after: pageStart, pageSize: limit + 1 }), limit + 1) : [],
  ])
  const open = new Map([...first.open.inline, ...lapsing, ...listed].map((hold) => [hold[0], hold]))
  const keys = wanted ? new Set([...first.open.inline, ...listed].map(([ref]) => ref)) : []
  const found = await session.getEach(
    HOLD,
    [...keys].map((ref) => holdKey(id, ref)),
  )
  const holds = new Map(found.flatMap((hold) => (hold ? [[hold.ref, hold]] : [])))

  // No transaction is under way on these, so nothing read above is newer than this wallet. The soonest rows are
  // read with it because they are the ones being removed, and an expiry seen by halves would be counted twice.
  const soonest = lapsing.slice(0, MAX_ITEMS - 1)
  const [item, ...rows] = await table.getTogether([walletKey(id), ...soonest.map((row) => rowKey(id, row))])
  const second = item ? WALLET.decode(item, session.ledgers) : first
  for (const [ref] of soonest) open.delete(ref)
  for (const row of rows.flatMap((each) => (each ? [ROW.decode(each)] : []))) open.set(row[0], row)

  for await (const { hold } of entriesOf(session, id, { first: first.latestFrom, last: second.wallet.version })) {
    if (hold) holds.set(hold.ref, hold)
    if (hold?.status === 'active') open.set(hold.ref, asOpen(hold))
    else if (hold) open.delete(hold.ref)
  }

  const asOf = Math.max(start, second.wallet.at)
  if (asOf > horizon && rowsMayHaveLapsed(second.open, asOf)) throw new TornRead('The read outlasted its lookahead')
  const wallet = lessLapsed(second.wallet, open.values(), asOf)
  if (!wanted) return { asOf, wallet, holds: [] }

  const end = listed[limit] && positionOf(listed[limit])
  const active = [...open.values()]
    .filter((hold) => !isLapsed(hold, asOf) && positionOf(hold) > after && (!end || positionOf(hold) <= end))
    .sort(byPosition)
  const page = active.slice(0, limit).map((row) => {
    const hold = holds.get(row[0])
    if (!hold || asOpen(hold).join() !== row.join()) throw new TornRead('A hold is behind its wallet')
    return { position: positionOf(row), hold }
  })
  const next = active.length > limit ? page.at(-1)?.position : end
  if (!after && !next && page.reduce((sum, { hold }) => sum + remaining(hold), 0n) !== wallet.held) {
    throw new TornRead("The holds don't add up to what is held")
  }
  return { asOf, wallet, holds: page, next }
}
