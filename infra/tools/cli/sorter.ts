import { TemporaryFile } from './temporary-file.js'

export interface SorterLimits {
  /** How many characters may wait in memory. */
  readonly length: number
  /** How many sorted runs of one size may wait on disk, each with an open file, before they are merged. */
  readonly runs: number
}

const LIMITS: SorterLimits = { length: 4_000_000, runs: 32 }

/** Ids, days and numbers. None has a space or a tab, and both sort before all that they do have. */
type SortKey = readonly string[]

/** An external merge sort, so that memory is the same for any number of rows. A row must survive being JSON. */
export class Sorter<Row> {
  #lines: string[] = []
  #length = 0
  /** Sorted runs. One of each level is made of `limits.runs` of the level below. */
  #levels: TemporaryFile[][] = []

  constructor(private readonly limits = LIMITS) {}

  add(key: SortKey, row: Row): void {
    const line = `${key.join(' ')}\t${JSON.stringify(row)}`
    this.#lines.push(line)
    this.#length += line.length
    if (this.#length < this.limits.length) return
    this.#spill(this.#lines.sort(), 0)
    this.#lines = []
    this.#length = 0
  }

  /** In the order of their keys: all, or those whose key has several parts and starts with `first`. */
  *rows(first?: string): Generator<Row> {
    const prefix = first === undefined ? '' : `${first} `
    for (const line of merged([this.#lines.sort(), ...this.#levels.flat()])) {
      if (line.startsWith(prefix)) yield JSON.parse(line.slice(line.indexOf('\t') + 1))
      else if (line > prefix) return
    }
  }

  /** Drops every row, and frees the disk. */
  clear(): void {
    for (const run of this.#levels.flat()) run.close()
    this.#levels = []
    this.#lines = []
    this.#length = 0
  }

  #spill(lines: Iterable<string>, level: number): void {
    const run = new TemporaryFile()
    const runs = [...(this.#levels[level] ?? []), run]
    this.#levels[level] = runs
    run.append(lines)
    if (runs.length < this.limits.runs) return
    this.#spill(merged(runs), level + 1)
    this.#levels[level] = []
    for (const each of runs) each.close()
  }
}

export async function withSorter<Row, Result = void>(work: (sorter: Sorter<Row>) => Promise<Result>): Promise<Result> {
  const sorter = new Sorter<Row>()
  try {
    return await work(sorter)
  } finally {
    sorter.clear()
  }
}

function* merged(runs: readonly Iterable<string>[]): Generator<string, void> {
  if (runs.length <= 1) return yield* runs[0] ?? []
  const half = runs.length >> 1
  const [left, right] = [merged(runs.slice(0, half)), merged(runs.slice(half))]
  let waiting = right.next()
  for (const line of left) {
    for (; !waiting.done && waiting.value < line; waiting = right.next()) yield waiting.value
    yield line
  }
  for (; !waiting.done; waiting = right.next()) yield waiting.value
}
