import { TornRead, UnreadableItem } from '../../store/errors.js'
import { entryKey, nameOf } from '../../store/format/keys.js'
import { countEarlierIn, entriesAt, inBulk } from '../../store/read/history.js'
import { readWallet } from '../../store/read/listings.js'
import type { Repository } from '../../store/repository.js'
import type { Entry } from '../../wallets/entry.js'
import type { Hold } from '../../wallets/hold.js'
import { seqsOf, skipFrom } from '../../wallets/trail.js'
import type { WalletId } from '../../wallets/wallet.js'
import type { PageWanted, Row } from './page.js'

/** How far a list has come: the hold's version, and the wallet's last seq that has been looked at. */
interface Place {
  readonly version: number
  readonly seq: number
}

const positionOf = ({ version, seq }: Place) => `${version} ${seq}`

/** One hold's entries, oldest first. */
export async function* holdEntries(
  repository: Repository,
  id: WalletId,
  hold: Hold,
  { after = '0 0', limit }: PageWanted,
): AsyncGenerator<Row<Entry>> {
  const [version = 0, seq = 0] = after.split(' ').map(Number)
  if (!seqsOf(hold)) return yield* bySearch(repository, id, hold, { version, seq })

  for (const entry of await byTrail(repository, id, hold, version + 1, version + limit + 1))
    yield { position: positionOf({ version: entry.hold?.version ?? 0, seq: entry.wallet.version }), value: entry }
}

/** The entries of the hold's versions from `first` through `last`. Each round of reads shows where more of them are. */
async function byTrail(repository: Repository, id: WalletId, hold: Hold, first: number, last: number) {
  const found = new Map<number, Entry>()
  const leadsIntoPage = ([version]: [number, number]) =>
    !found.has(version) && version >= first && skipFrom(version) < last

  for (let known = [hold]; known.length > 0; ) {
    const wanted = [...new Map(known.flatMap((each) => [...(seqsOf(each) ?? [])]))].filter(leadsIntoPage)
    const entries = await entriesAt(
      repository,
      id,
      wanted.map(([, seq]) => seq),
    )
    known = wanted.map(([version, seq], at) => {
      const entry = entries[at]
      if (entry?.hold?.ref !== hold.ref || entry.hold.version !== version || !seqsOf(entry.hold))
        throw new UnreadableItem(`${nameOf(entryKey(id, seq))} isn't the hold's, as its trail says. Run earmark audit.`)
      found.set(version, entry)
      return entry.hold
    })
  }
  return [...found]
    .filter(([version]) => version <= last)
    .sort(([a], [b]) => a - b)
    .map(([, entry]) => entry)
}

/** How many of the wallet's entries one page reads, so that it ends well before the deadline. */
const MOST_READ = 100_000

/** For a hold with no trail. It says when its first and its last entry were made, so only those between take reading. */
async function* bySearch(repository: Repository, id: WalletId, hold: Hold, start: Place): AsyncGenerator<Row<Entry>> {
  const { wallet } = await readWallet(repository, id)
  const madeBefore = (time: number) => countEarlierIn(repository, wallet, ({ at }) => at < time)
  let { version, seq } = start
  let read = 0

  while (version < hold.version) {
    const isLast = version + 1 === hold.version
    seq = Math.max(seq, await madeBefore(isLast ? hold.updatedAt : hold.createdAt))
    const until = isLast ? hold.version : hold.version - 1
    for await (const entry of entriesAfter(repository, id, seq, wallet.version)) {
      seq = entry.wallet.version
      if (entry.hold?.ref === hold.ref) {
        version = entry.hold.version
        yield { position: positionOf({ version, seq }), value: entry }
        if (version >= until) break
      } else if (++read >= MOST_READ) return yield { position: positionOf({ version, seq }) }
    }
    if (version < until) throw new TornRead('A hold is ahead of its wallet')
  }
}

async function* entriesAfter(repository: Repository, id: WalletId, seq: number, last: number): AsyncGenerator<Entry> {
  for await (const chunk of inBulk(repository, id, { first: seq + 1, last, firstSize: 20 })) yield* chunk
}
