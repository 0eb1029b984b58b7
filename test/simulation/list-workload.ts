import { addDays } from './model/zones.js'
import type { Workload } from './workload.js'
import type { World } from './world.js'

/** Makes up reads of the lists that are followed from page to page. Their limits give a few pages, however long they are. */
export class ListWorkload {
  constructor(
    private readonly world: World,
    private readonly workload: Workload,
  ) {}

  /** With `about`, of what that request has just changed. */
  read(read: string, { ledger, wallet, refs }, about) {
    const { books, weather, scheduler } = this.world
    const { chance } = weather
    const { version, open } = books.at().wallet(ledger, wallet)
    if (read === 'statement') {
      const today = books.dayIn(ledger, scheduler.now)
      const day = () => addDays(today, chance.pick([-20, -8, -7, -2, -1, -1, -1, 0, 0, 0, 1]))
      const [from, through] = [day(), day()].sort()
      return { read, ledger, wallet, query: { from, through, limit: chance.whole(1, 3 + Math.floor(version / 8)) } }
    }
    if (read === 'holdEntries') {
      const longest = [...open.values()].sort((a, b) => b.version - a.version)[0]?.ref
      const ref = about.ref ?? (chance.odds(0.4) ? longest : undefined) ?? this.workload.recent(refs) ?? 'none'
      return { read, ledger, wallet, ref, query: { limit: chance.whole(1, 4) } }
    }
    const query = { reference: about.reference ?? this.workload.usedReference(), limit: chance.whole(1, 8) }
    if (read === 'entriesWith') return { read, ledger, query }
    return { read, query: { ...query, ...chance.pick([{}, {}, { customer: wallet }, { open: true }]) } }
  }
}
