import { LIMITS } from '../contract/limits.js'
import type { Order } from '../orders/order.js'
import { holdsOf, ordersOf, readHold, walletsOf } from '../store/listings.js'
import { observeHolds } from '../store/observe.js'
import type { Session } from '../store/session.js'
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
export const MOST_SKIPPED = 5000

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
