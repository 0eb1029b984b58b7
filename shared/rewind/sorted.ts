/** More rows than memory need hold. A row must survive being JSON, and no part of a key may have white space. */
export interface Sorter<Row> {
  add(key: readonly string[], row: Row): void
  /** Those with one key come in the order that they were added. */
  rows(): AsyncGenerator<Row>
}

export type NewSorter = <Row>() => Sorter<Row>

/** Each run of neighbours with one name. Reading a run uses it up, and a second reading goes on where the first stopped. */
export async function* runsOf<Row>(
  rows: AsyncIterable<Row>,
  nameOf: (row: Row) => string,
): AsyncGenerator<[string, AsyncIterable<Row>]> {
  const iterator = rows[Symbol.asyncIterator]()
  let next = await iterator.next()
  async function* run(name: string): AsyncGenerator<Row> {
    while (!next.done && nameOf(next.value) === name) {
      const row = next.value
      next = await iterator.next()
      yield row
    }
  }
  while (!next.done) {
    const name = nameOf(next.value)
    yield [name, { [Symbol.asyncIterator]: () => run(name) }]
    for await (const _unread of run(name));
  }
}

/** Lists whose weights add up to at most `room`, unless one value alone is heavier. */
export async function* inBatches<T>(values: AsyncIterable<T>, room: number, weigh = (_: T) => 1): AsyncGenerator<T[]> {
  let [batch, weight]: [T[], number] = [[], 0]
  for await (const value of values) {
    const more = weigh(value)
    if (batch.length > 0 && weight + more > room) {
      yield batch
      batch = []
      weight = 0
    }
    batch.push(value)
    weight += more
  }
  if (batch.length > 0) yield batch
}
