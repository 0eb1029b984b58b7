import { randomUUID } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { join, posix } from 'node:path'
import { Batch } from './batch.js'
import type { CopiedFile } from './contents.js'
import { type Database, literal, onlyPath } from './database.js'
import { type EntryRow, walletRows } from './rows.js'
import { LEG_ALONE, namesOf, STORED, type Stored } from './schema.js'

const ENTRIES_A_FILE = 50_000
const LEAST_A_FILE = 4000

/** Each run adds a file to each month that it has entries for. Past this many small ones, they are merged. */
const MOST_SMALL_FILES = 8

/** Rows are in order of day, and groups this small let a reader of some days pass over the rest. */
export const PARQUET = 'FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 16384'

const LEG_TYPE = Object.entries(LEG_ALONE).map(([name, type]) => `"${name}" ${type}`)
const ENTRY_TYPES = { ...STORED.entries, legs: `STRUCT(${LEG_TYPE})[]` }
const LEG_COLUMNS = Object.keys(STORED.legs).map((name) => (name in LEG_ALONE ? `one."${name}"` : `"${name}"`))

const BY_DAY = 'ORDER BY booked_on, wallet, seq'

/** A table with no rows. */
export function nothingOf(table: Stored): string {
  const columns = Object.entries(STORED[table]).map(([name, type]) => `CAST(NULL AS ${type}) AS "${name}"`)
  return `(SELECT ${columns} LIMIT 0)`
}

/** The Parquet files of a copy, as one run adds to them. */
export class Copy {
  #files: CopiedFile[]
  readonly #added: CopiedFile[] = []
  /** By the folder of their ledger and month. */
  readonly #batches = new Map<string, Batch>()
  #writing: Promise<void> = Promise.resolve()
  #isWriting = false
  #count = 0

  constructor(
    readonly database: Database,
    private readonly folder: string,
    files: readonly CopiedFile[] = [],
  ) {
    this.#files = [...files]
  }

  get files(): CopiedFile[] {
    return [...this.#files, ...this.#added]
  }

  /** What a query selects from to have a table's rows. */
  source(table: Stored, files: readonly CopiedFile[] = this.files): string {
    const paths = files.filter((file) => file.table === table).map(({ path }) => onlyPath(join(this.folder, path)))
    return paths.length > 0 ? `read_parquet([${paths}], hive_partitioning = false)` : nothingOf(table)
  }

  add(row: EntryRow): void {
    const partition = `ledger=${encodeURIComponent(row.ledger)}/month=${row.month}`
    const batch = this.#batches.get(partition) ?? new Batch(this.database, ENTRY_TYPES)
    this.#batches.set(partition, batch)
    batch.add(row)
    this.#count++
  }

  /** Starts to write a batch that is full, which goes on while more is gathered. */
  async drain(): Promise<void> {
    // The first files are smaller, or on a modest table all the writing would wait for the end of the reading.
    const least = Math.min(Math.max(this.#count / 25, LEAST_A_FILE), ENTRIES_A_FILE)
    for (const [partition, { count }] of this.#batches) {
      if (count >= ENTRIES_A_FILE || (count >= least && !this.#isWriting)) await this.#startWriting(partition)
    }
  }

  /** What a query selects from to have the entries that this run has added. */
  async addedEntries(): Promise<string> {
    for (const partition of this.#batches.keys()) await this.#startWriting(partition)
    await this.#writing
    return this.source('entries', this.#added)
  }

  /** Brings `wallets` into line with the entries that were added. */
  async finish(): Promise<void> {
    const entries = await this.addedEntries()
    if (this.#added.length === 0) return
    this.#files.push(...this.#added.splice(0))
    await this.replace(
      'wallets',
      `WITH moved AS (${walletRows(entries)})
      SELECT * FROM moved UNION ALL BY NAME
      SELECT * FROM ${this.source('wallets')} AS kept ANTI JOIN moved USING (ledger, wallet)`,
    )
    await this.#mergeSmallFiles()
  }

  async replace(table: Stored, sql: string): Promise<void> {
    const file = await this.#write(table, table, sql)
    this.#files = [...this.#files.filter((each) => each.table !== table), file]
  }

  /** Waits for what is being written, for a run that is giving up. */
  async abandon(): Promise<void> {
    await this.#writing.catch(() => {})
  }

  async #startWriting(partition: string): Promise<void> {
    const batch = this.#batches.get(partition) as Batch
    this.#batches.delete(partition)
    await this.#writing
    this.#isWriting = true
    this.#writing = this.#writeBatch(partition, batch).finally(() => {
      this.#isWriting = false
    })
    // It may fail before it is awaited.
    this.#writing.catch(() => {})
  }

  async #writeBatch(partition: string, batch: Batch): Promise<void> {
    const rows = this.database.newName()
    await this.database.run(`CREATE TABLE ${rows} AS FROM ${batch.source()}`)
    batch.discard()
    const entries = `SELECT ${namesOf(STORED.entries)} FROM ${rows} ${BY_DAY}`
    const legs = `SELECT ${LEG_COLUMNS} FROM (SELECT *, unnest(legs) AS one FROM ${rows}) ${BY_DAY}, one.leg`
    const files = [
      this.#write('entries', `entries/${partition}`, entries),
      this.#write('legs', `legs/${partition}`, legs),
    ]
    await Promise.allSettled(files)
    this.#added.push(...(await Promise.all(files)))
    await this.database.run(`DROP TABLE ${rows}`)
  }

  async #mergeSmallFiles(): Promise<void> {
    const small = this.#files.filter(({ rows }) => rows < LEAST_A_FILE)
    for (const folder of new Set(small.map(({ path }) => posix.dirname(path)))) {
      const files = small.filter(({ path }) => posix.dirname(path) === folder)
      const table = files[0]?.table
      if (!table || files.length <= MOST_SMALL_FILES) continue
      const merged = await this.#write(table, folder, `FROM ${this.source(table, files)} ${BY_DAY}`)
      this.#files = [...this.#files.filter((file) => !files.includes(file)), merged]
    }
  }

  async #write(table: Stored, folder: string, sql: string): Promise<CopiedFile> {
    mkdirSync(join(this.folder, folder), { recursive: true, mode: 0o700 })
    const path = `${folder}/${randomUUID()}.parquet`
    const rows = await this.database.run(`COPY (${sql}) TO ${literal(join(this.folder, path))} (${PARQUET})`)
    return { table, path, rows }
  }
}
