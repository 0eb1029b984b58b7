import { join } from 'node:path'
import { Level } from 'level'
import type { NewSorter, Sorter } from '../../../shared/rewind/sorted.js'
import { sortable } from '../../../shared/store/format/keys.js'
import { newScratch, noRoom, type Scratch } from './scratch.js'

/** In characters, for each sorter. A rewind fills nine at once. */
const MOST_IN_MEMORY = 1_000_000

/** A few rows stay in memory, and need no disk. More go to a LevelDB, which keeps them in order. */
class SortedRows<Row> implements Sorter<Row> {
  #waiting: { type: 'put'; key: string; value: string }[] = []
  #length = 0
  #count = 0
  #store?: Level
  #written = Promise.resolve()

  constructor(
    private readonly newStore: () => Level,
    private readonly mostInMemory: number,
  ) {}

  add(key: readonly string[], row: Row): void {
    const value = JSON.stringify(row)
    // Rows may share a key. A tab sorts before all that a key can have.
    this.#waiting.push({ type: 'put', key: `${key.join(' ')}\t${sortable(this.#count++)}`, value })
    this.#length += value.length
    if (this.#length > this.mostInMemory) this.#write()
  }

  async *rows(): AsyncGenerator<Row> {
    if (!this.#store) {
      for (const { value } of this.#waiting.sort((a, b) => (a.key < b.key ? -1 : 1))) yield JSON.parse(value)
      return
    }
    this.#write()
    await this.#written.catch((error) => Promise.reject(noRoom(error)))
    for await (const value of this.#store.values({ highWaterMarkBytes: 256 * 1024 })) yield JSON.parse(value)
  }

  #write(): void {
    this.#store ??= this.newStore()
    const [store, puts] = [this.#store, this.#waiting.splice(0)]
    this.#length = 0
    this.#written = this.#written.then(() => store.batch(puts))
    // It may fail before it is awaited, or never be.
    this.#written.catch(() => {})
  }
}

/** For the verbs that order rows of their own, in memory that doesn't grow with them. The reports sort in SQL. */
export async function withSorters<T>(work: (newSorter: NewSorter) => Promise<T>, mostInMemory = MOST_IN_MEMORY) {
  const stores: Level[] = []
  let scratch: Scratch | undefined
  function newStore(): Level {
    scratch ??= newScratch()
    const store = new Level(join(scratch.path, `${stores.length}`))
    stores.push(store)
    return store
  }
  try {
    return await work(() => new SortedRows(newStore, mostInMemory))
  } finally {
    await Promise.allSettled(stores.map((store) => store.close()))
    scratch?.remove()
  }
}
