/** Works on `items` a few at a time, taking each only when its turn comes. After a failure it starts no more. */
export async function eachAtOnce<T>(count: number, items: IterableIterator<T>, work: (item: T) => Promise<void>) {
  const worker = async () => {
    for (const item of items) await work(item)
  }
  const ends = await Promise.allSettled(Array.from({ length: count }, worker))
  for (const end of ends) if (end.status === 'rejected') throw end.reason
}

export function* where<T>(items: Iterable<T>, isWanted: (item: T) => boolean): Generator<T> {
  for (const item of items) if (isWanted(item)) yield item
}

export function* inGroups<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let group: T[] = []
  for (const item of items) {
    if (group.push(item) < size) continue
    yield group
    group = []
  }
  if (group.length > 0) yield group
}

export const BATCHES_AT_ONCE = 4
/** For requests that each deal with one row. */
export const ROWS_AT_ONCE = 16
