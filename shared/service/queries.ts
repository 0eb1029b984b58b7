import { LIMITS } from '../contract/limits.js'
import type { Order } from '../orders/order.js'
import { countBefore, entriesOf } from '../store/history.js'
import { holdsOf, ordersOf, readHold, walletsOf } from '../store/listings.js'
import { observeHolds } from '../store/observe.js'
import { TornRead } from '../store/patience.js'
import type { Session } from '../store/session.js'
import type { Entry } from '../wallets/entry.js'
import { type Hold, holdAsOf, remaining } from '../wallets/hold.js'
import type { Wallet, WalletId } from '../wallets/wallet.js'

export { readOrder as getOrder, readPeriod as getPeriod } from '../store/listings.js'
export { observeWallet as getWallet } from '../store/observe.js'

/** A row of a list, and the position after it. One with no value ends the page there. */
export interface Row<T> {
  readonly position: string
  readonly value?: T
}

export interface PageWanted {
  readonly after?: string
  readonly limit: number
}

/** One row more than the page shows whether there is a next. */
const paging = ({ after, limit }: PageWanted) => ({ after, pageSize: limit + 1 })

const asOfNow = (session: Session, hold: Hold) => holdAsOf(hold, session.patience.clock.now())

export async function getHold(session: Session, id: WalletId, ref: string): Promise<Hold | undefined> {
  const hold = await readHold(session, id, ref)
  return hold && asOfNow(session, hold)
}

export async function getSnapshot(session: Session, id: WalletId) {
  const { asOf, wallet, holds: rows } = await observeHolds(session, id, { limit: LIMITS.snapshotHolds })
  const holds = rows.map(({ hold }) => hold)
  return { asOf, wallet, holds, truncated: holds.reduce((sum, hold) => sum + remaining(hold), 0n) !== wallet.held }
}

export async function* activeHolds(session: Session, id: WalletId, page: PageWanted): AsyncGenerator<Row<Hold>> {
  const { holds, next } = await observeHolds(session, id, page)
  for (const { position, hold } of holds) yield { position, value: hold }
  if (next) yield { position: next }
}

export async function* allHolds(session: Session, id: WalletId, page: PageWanted): AsyncGenerator<Row<Hold>> {
  for await (const hold of holdsOf(session, id, paging(page)))
    yield { position: hold.ref, value: asOfNow(session, hold) }
}

export async function* wallets(session: Session, ledger: string, page: PageWanted): AsyncGenerator<Row<Wallet>> {
  for await (const wallet of walletsOf(session, ledger, paging(page))) yield { position: wallet.id, value: wallet }
}

/** How many rows a filtered page passes over before it ends early, so that its cost has a bound. */
const MOST_SKIPPED = 5000

export async function* orders(
  session: Session,
  { customer, isVisible }: { customer: string; isVisible: (order: Order) => boolean },
  page: PageWanted,
): AsyncGenerator<Row<Order>> {
  let skipped = 0
  for await (const { position, order } of ordersOf(session, customer, paging(page))) {
    if (isVisible(order)) yield { position, value: order }
    else if (++skipped >= MOST_SKIPPED) return yield { position }
  }
}

export interface EntryFilter {
  readonly descending: boolean
  readonly afterSeq?: number
  readonly from?: number
  readonly until?: number
  readonly journalOnly: boolean
}

export async function* entries(
  session: Session,
  id: WalletId,
  filter: EntryFilter,
  page: PageWanted,
): AsyncGenerator<Row<Entry>> {
  const { descending, afterSeq = 0, from, until, journalOnly } = filter
  // A position is the seq before the next one to give. Only the near end of the times needs a search.
  let position = page.after === undefined ? undefined : Number(page.after)
  if (!descending) position ??= from === undefined ? 0 : await countBefore(session, id, from)
  else if (until !== undefined) position ??= (await countBefore(session, id, until + 1)) + 1

  const first = Math.max(afterSeq, descending ? 0 : (position ?? 0)) + 1
  const last = descending && position !== undefined ? position - 1 : undefined
  const pageSize = journalOnly ? Math.max(page.limit + 1, 500) : page.limit + 1
  let skipped = 0
  try {
    for await (const entry of entriesOf(session, id, { first, last, descending, pageSize })) {
      const { at, version } = entry.wallet
      const isEarly = from !== undefined && at < from
      const isLate = until !== undefined && at > until
      if (descending ? isEarly : isLate) return
      position = version
      if (!isEarly && !isLate && (entry.legs || !journalOnly)) yield { position: `${position}`, value: entry }
      else if (++skipped >= MOST_SKIPPED) return yield { position: `${position}` }
    }
  } catch (error) {
    // The page ends at the gap, and the next one starts there.
    if (!(error instanceof TornRead) || position === undefined) throw error
    yield { position: `${position}` }
  }
}
