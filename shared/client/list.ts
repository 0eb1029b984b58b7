import { EarmarkError } from './errors.js'

export interface Page<T> {
  readonly data: T[]
  /** The cursor of the next page, or `null` after the last. A page can be short, even empty, and still have one. */
  readonly next: string | null
  /** The ids of wallets that belong on this page, but couldn't be read. */
  readonly unreadable?: readonly string[]
}

/** A list that is fetched as it is read: with `for await`, or a page at a time. */
export class List<T, P extends Page<T> = Page<T>> implements AsyncIterable<T> {
  readonly #fetch: (cursor?: string) => Promise<P>

  constructor(fetchPage: (cursor?: string) => Promise<P>) {
    this.#fetch = fetchPage
  }

  /** The first page, or the one that an earlier page's `next` points to. */
  page(cursor?: string): Promise<P> {
    return this.#fetch(cursor)
  }

  async *pages(): AsyncGenerator<P> {
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const page: P = await this.page(cursor)
      cursor = page.next
      yield page
    }
  }

  /** If any row couldn't be read, it throws after giving all the others, so that no list is short in silence. */
  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    const missing: string[] = []
    for await (const { data, unreadable = [] } of this.pages()) {
      missing.push(...unreadable)
      yield* data
    }
    if (missing.length > 0) throw new EarmarkError(`The list lacks what couldn't be read: ${missing.join(', ')}.`)
  }

  /** Every row, or the first `most`. */
  async toArray(most = Number.POSITIVE_INFINITY): Promise<T[]> {
    const rows: T[] = []
    for await (const row of this) if (rows.push(row) >= most) break
    return rows.slice(0, most)
  }
}
