import { appendFileSync, rmSync } from 'node:fs'
import { type Database, literal, onlyPath } from './database.js'
import { AMOUNT, type ColumnTypes } from './schema.js'

const WAITING_LENGTH = 64 * 1024

/** Users' text can have half of a surrogate pair. UTF-8 can't, and DuckDB refuses JSON that escapes one. */
export const wellFormed = (json: string): string =>
  json.includes('\\ud') ? json.replace(/\\(?:\\|ud...)/g, (found) => (found.length > 2 ? '\ufffd' : found)) : json

/** Rows on their way into DuckDB, which reads JSON Lines far faster than it takes values one by one. */
export class Batch<Row extends object = object> {
  count = 0
  readonly #path: string
  #waiting = ''

  constructor(
    database: Database,
    private readonly types: ColumnTypes,
  ) {
    this.#path = database.newPath()
  }

  /** Amounts go as strings. */
  add(row: Row): void {
    this.#waiting += `${wellFormed(JSON.stringify(row))}\n`
    this.count++
    if (this.#waiting.length > WAITING_LENGTH) this.#write()
  }

  /** What a query selects from to have its rows. */
  source(): string {
    this.#write()
    const types = Object.entries(this.types)
    // DuckDB parses a whole number ten times as fast as a decimal of as many digits.
    const read = types.map(([name, type]) => `${literal(name)}: ${literal(type.replaceAll(AMOUNT, 'HUGEINT'))}`)
    const options = `format = 'newline_delimited', hive_partitioning = false, columns = {${read}}`
    const columns = types.map(([name, type]) => `CAST("${name}" AS ${type}) AS "${name}"`)
    return `(SELECT ${columns} FROM read_json(${onlyPath(this.#path)}, ${options}))`
  }

  discard(): void {
    rmSync(this.#path, { force: true })
  }

  #write(): void {
    appendFileSync(this.#path, this.#waiting, { mode: 0o600 })
    this.#waiting = ''
  }
}
