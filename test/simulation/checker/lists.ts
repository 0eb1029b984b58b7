import { entriesWith } from '../model/lists.js'
import type { World } from '../world.js'

const PAGES = 3
const LONGEST_HOLDS = 4

/** Once a run has settled, every lookup is complete. Each page is checked as it comes, so counting its rows is enough. */
export async function checkLists(world: World): Promise<void> {
  const { books, history } = world
  const expectAll = async (read, query: object, count: number) => {
    const asked = { ...read, query: { ...query, limit: Math.min(1000, Math.ceil(count / PAGES) || 1) } }
    const found = (await world.list(asked, async ({ status }) => status === 200))?.length
    if (found !== count)
      throw history.violation(undefined, 'A list is incomplete after the faults', { asked, found, count })
  }

  const entries = [...books.entries.values()].flat()
  const orders = books.all('order')
  for (const reference of new Set([...entries, ...orders].flatMap((each) => each.reference ?? []))) {
    for (const ledger in books.zones)
      await expectAll({ read: 'entriesWith', ledger }, { reference }, entriesWith(books, ledger, reference).length)
    await expectAll({ read: 'ordersWith' }, { reference }, orders.filter((each) => each.reference === reference).length)
  }

  // A trail has most to get wrong in the longest stories, which random reads seldom pick.
  const latest = new Map(entries.filter(({ hold }) => hold).map((each) => [`${each.wallet.id} ${each.hold.ref}`, each]))
  const longestFirst = [...latest.values()].sort((a, b) => b.hold.version - a.hold.version)
  for (const { wallet, hold } of longestFirst.slice(0, LONGEST_HOLDS))
    await expectAll({ read: 'holdEntries', ledger: wallet.ledger, wallet: wallet.id, ref: hold.ref }, {}, hold.version)
}
