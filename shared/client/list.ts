export interface Page<T> {
  readonly data: T[]
  /** The cursor of the next page, or `null` after the last. A page can be short, even empty, and still have one. */
  readonly next: string | null
}

/** A list that is fetched as it is read: with `for await`, or a page at a time. */
export class List<T> implements AsyncIterable<T> {
  readonly #fetch: (cursor?: string) => Promise<Page<T>>

  constructor(fetchPage: (cursor?: string) => Promise<Page<T>>) {
    this.#fetch = fetchPage
  }

  /** The first page, or the one that an earlier page's `next` points to. */
  page(cursor?: string): Promise<Page<T>> {
    return this.#fetch(cursor)
  }

  async *pages(): AsyncGenerator<Page<T>> {
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const page: Page<T> = await this.page(cursor)
      cursor = page.next
      yield page
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    for await (const { data } of this.pages()) yield* data
  }

  /** Every row, or the first `most`. */
  async toArray(most = Number.POSITIVE_INFINITY): Promise<T[]> {
    const rows: T[] = []
    for await (const { data } of this.pages()) if (rows.push(...data) >= most) break
    return rows.slice(0, most)
  }
}
