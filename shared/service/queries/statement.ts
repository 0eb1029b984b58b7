import { LIMITS } from '../../contract/limits.js'
import { latestBookingDay } from '../../store/format/ledger-items.js'
import { countEarlierIn, entriesAt, inBulk } from '../../store/read/history.js'
import { readLedger } from '../../store/read/ledgers.js'
import { readWallet } from '../../store/read/listings.js'
import type { Repository } from '../../store/repository.js'
import type { Entry } from '../../wallets/entry.js'
import { type Booked, bookedAfter } from '../../wallets/legs.js'
import { invalid, type Refusal } from '../../wallets/refusal.js'
import type { WalletId } from '../../wallets/wallet.js'
import type { PageWanted, Row } from './page.js'

export interface Days {
  readonly from: string
  readonly through: string
}

/** What the first page finds out. Positions carry it on, so that all the pages are of one version of the wallet. */
interface Summary {
  readonly opening: Booked
  readonly closing: Booked
  /** The seq of its last entry. */
  readonly last: number
}

export interface Statement extends Summary {
  readonly rows: AsyncIterable<Row<Entry>> | Iterable<Row<Entry>>
}

const isIn = ({ from, through }: Days, { legs, bookedOn }: Entry) => legs && bookedOn >= from && bookedOn <= through

const rowOf = (entry: Entry, { last, opening, closing }: Summary): Row<Entry> => ({
  position: [entry.wallet.version, last, opening.balance, opening.owed, closing.balance, closing.owed].join(' '),
  value: entry,
})

export async function statement(
  repository: Repository,
  id: WalletId,
  days: Days,
  { after, limit }: PageWanted,
): Promise<Statement | Refusal> {
  if (after === undefined) return firstPage(repository, id, days, limit)

  const [seq, last, ...amounts] = after.split(' ')
  const bookedAt = (at: number) => ({ balance: BigInt(amounts[at] ?? 0), owed: BigInt(amounts[at + 1] ?? 0) })
  const summary = { last: Number(last), opening: bookedAt(0), closing: bookedAt(2) }
  async function* rows() {
    for await (const chunk of inBulk(repository, id, {
      first: Number(seq) + 1,
      last: summary.last,
      firstSize: limit + 1,
    }))
      for (const entry of chunk) if (isIn(days, entry)) yield rowOf(entry, summary)
  }
  return { ...summary, rows: rows() }
}

/**
 * Nothing is booked ahead, so the entries made before `from` are all in the opening, and the last of them has their
 * sum. Any later one may be backdated, so each of those is read.
 */
async function firstPage(
  repository: Repository,
  id: WalletId,
  days: Days,
  limit: number,
): Promise<Statement | Refusal> {
  const { wallet } = await readWallet(repository, id)
  // Read second, so that it has the zone of every entry that the wallet counts.
  const ledger = await readLedger(repository, id.ledger)
  const earlier = await countEarlierIn(repository, wallet, ({ at }) => latestBookingDay(at, ledger) < days.from)
  const since = wallet.version - earlier
  if (since > LIMITS.statementEntries) {
    return invalid(
      'from',
      `is too early: the wallet has had ${since} entries since, and a statement reads at most ` +
        `${LIMITS.statementEntries}. Use earmark balances and earmark export --wallet.`,
    )
  }

  const [before] = await entriesAt(repository, id, earlier > 0 ? [earlier] : [])
  let opening: Booked = { balance: before?.wallet.balance ?? 0n, owed: before?.wallet.owed ?? 0n }
  let closing = opening
  let last = 0
  const page: Entry[] = []
  for await (const chunk of inBulk(repository, id, { first: earlier + 1, last: wallet.version })) {
    for (const entry of chunk) {
      if (entry.bookedOn < days.from) opening = bookedAfter(opening, entry)
      if (entry.bookedOn <= days.through) closing = bookedAfter(closing, entry)
      if (!isIn(days, entry)) continue
      last = entry.wallet.version
      if (page.length <= limit) page.push(entry)
    }
  }
  const summary = { opening, closing, last }
  return { ...summary, rows: page.map((entry) => rowOf(entry, summary)) }
}
