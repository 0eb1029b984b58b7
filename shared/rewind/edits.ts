import { hash } from 'node:crypto'
import { type Item, nameOf } from '../store/format/keys.js'
import { type Kind, kindOf } from '../store/format/kinds.js'
import type { NewSorter, Sorter } from './sorted.js'

/** It has at least one of the two. */
export interface Edit {
  readonly before?: Item
  readonly after?: Item
}

export interface Count {
  removed: number
  restored: number
}

/** All that a rewind must write. */
export class Edits {
  readonly counts = new Map<Kind, Count>()
  size = 0
  readonly #first: Sorter<Edit>
  readonly #last: Sorter<Edit>

  constructor(newSorter: NewSorter) {
    this.#first = newSorter()
    this.#last = newSorter()
  }

  remove(before: Item): void {
    // These tell what to do with some keys and orders, so a run that follows a killed one must still find them.
    const isEvidence = ['entry', 'change'].includes(kindOf(before))
    this.#add(isEvidence ? this.#last : this.#first, before, { before })
  }

  restore(before: Item | undefined, after: Item): void {
    this.#add(this.#first, after, { before, after })
  }

  /** Each must be stored before the next is begun. Within one, any order will do. */
  get stages(): AsyncIterable<Edit>[] {
    return [this.#first.rows(), this.#last.rows()]
  }

  /** Every item that will be removed or replaced, as it is now. */
  async *originals(): AsyncGenerator<Item> {
    for (const stage of this.stages) for await (const { before } of stage) if (before) yield before
  }

  #add(stage: Sorter<Edit>, item: Item, edit: Edit): void {
    const count = this.counts.get(kindOf(item)) ?? { removed: 0, restored: 0 }
    count[edit.after ? 'restored' : 'removed']++
    this.counts.set(kindOf(item), count)
    this.size++
    // In this order, the writes that are under way together are spread over the partitions.
    stage.add([hash('sha256', nameOf(item), 'base64')], edit)
  }
}
