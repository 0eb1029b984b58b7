import { withSorters } from '../../../infra/tools/cli/sorted-rows.js'
import { audit } from '../../../shared/audit/audit.js'
import { applyRewind } from '../../../shared/rewind/apply.js'
import { planRewind } from '../../../shared/rewind/plan.js'
import { Deadline } from '../../../shared/runtime/deadline.js'
import type { Item } from '../../../shared/store/format/keys.js'
import { createStore } from '../../../shared/store/store.js'
import { TABLE } from '../cloud/functions.js'
import { World } from '../world.js'
import type { Recording } from './recording.js'

/** What the tool meets while it works. */
const RATES = {
  'transaction conflict': 0.03,
  throttle: 0.03,
  'unprocessed keys': 0.1,
  'empty page': 0.1,
  'read lost': 0.01,
  'write lost': 0.02,
  'write applied, reply lost': 0.05,
}

const KILLED = new TypeError('The tool was killed')

/** A backup in a table of its own, beside the model as it stood at the moment to rewind to. */
export class Restored extends World {
  constructor(
    source: Recording,
    items: readonly Item[],
    readonly to: number,
    readonly restoredAt: number,
    seed: number,
  ) {
    super({ ...source.settings, seed, start: restoredAt + 60_000, rates: RATES })
    const { books, database, history } = this
    const { onVisible } = database
    database.onVisible = () => {}
    for (const Item of items) {
      const commit = database.put({ Item })
      if (Item.pk.startsWith('ledger#')) this.ledgers.check(undefined, commit)
    }
    database.onVisible = onVisible

    const keep = (from, into, wasThere) => {
      for (const [name, all] of from) if (all.some(wasThere)) into.set(name, all.filter(wasThere))
    }
    keep(source.books.states, books.states, ({ step }) => source.steps.get(step) <= to)
    keep(source.books.entries, books.entries, ({ at }) => Date.parse(at) <= to)
    for (const name of source.books.budgets) books.budgets.add(name)
    books.step = source.books.step
    history.latest = to
  }

  get items(): Item[] {
    return this.database.table.scan({}, undefined, Number.POSITIVE_INFINITY)
  }

  async passesAudit(): Promise<boolean> {
    return (await audit(this.#repository(), { now: () => this.scheduler.now, most: 0 })).findingCount === 0
  }

  /** Gives nothing if it is killed, which it is at that many writes. */
  async rewind(writes = Number.POSITIVE_INFINITY) {
    const { to, restoredAt } = this
    const repository = this.#repository(writes)
    // In memory, since virtual time doesn't wait for a disk.
    const planned = (newSorter) => planRewind(repository, { to, restoredAt, newSorter })
    const plan = await withSorters(planned, Number.POSITIVE_INFINITY)
    try {
      await applyRewind(repository.table, plan)
      return plan
    } catch (error) {
      if (error !== KILLED) throw error
    } finally {
      // For writes that are on their way, and for the indexes.
      await this.scheduler.sleep(10_000)
    }
  }

  #repository(writes = Number.POSITIVE_INFINITY) {
    const { scheduler, weather, network, settings } = this
    let left = writes
    const send = async (command) => {
      const isWrite = command.input.Item ?? command.input.ClientRequestToken
      if (isWrite && left-- <= 0) throw KILLED
      return network.send(command, () => {})
    }
    const clock = { sleep: (ms) => scheduler.sleep(ms), random: () => weather.chance.next() }
    const store = createStore({ client: { send }, tableName: TABLE, ledgers: {}, inlineRoom: settings.inlineRoom })
    return store.forRequest(new Deadline(clock, () => Number.POSITIVE_INFINITY))
  }
}
