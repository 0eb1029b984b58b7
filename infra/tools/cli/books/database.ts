import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { type DuckDBConnection, DuckDBDecimalValue, DuckDBInstance, type DuckDBValue } from '@duckdb/node-api'
import { newScratch, type Scratch } from '../scratch.js'

/** Values for a statement's `$names`. It may have more than the statement uses. */
export type Parameters = Readonly<Record<string, string | number | null | undefined>>

/** A result that is kept outside the heap, and can be read more than once. */
export interface Kept<Row> {
  readonly table: string
  readonly count: number
  readonly columns: readonly { name: string; type: string }[]
  rows(): AsyncGenerator<Row>
}

export interface DatabaseOptions {
  /** A folder that it may use, besides its scratch. */
  readonly folder?: string
  /** For a user's own query, which may need what DuckDB would take by itself. */
  readonly mayTakeMachine?: boolean
}

/** For paths, which a view or a COPY can't take as parameters. */
export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`

/** DuckDB takes a path that it reads as a pattern, and this one matches only itself. */
export const onlyPath = (path: string): string => literal(path.replace(/[*?[]/g, '[$&]'))

export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`

export const isNumeric = (type: string): boolean =>
  /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\))$/.test(type)

export const PARAMETER = /\$([a-z]\w*)/gi

/** Past this it spills to the scratch folder. */
const BOUNDED = { memory_limit: '512MB', threads: `${Math.min(availableParallelism(), 4)}` }

const NO_EXTENSIONS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
}

/** The library's own conversion would make an amount a float. */
const exact = (value: DuckDBValue) => (value instanceof DuckDBDecimalValue && value.scale === 0 ? value.value : value)

function rowOf<Row>(names: readonly string[], values: readonly DuckDBValue[]): Row {
  const row = Object.create(null)
  for (const [at, name] of names.entries()) row[name] = exact(values[at] ?? null)
  return row
}

/** An embedded DuckDB that can reach no network, and no files but its own. */
export class Database {
  #names = 0

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly scratch: Scratch,
  ) {}

  static async open({ folder, mayTakeMachine }: DatabaseOptions = {}): Promise<Database> {
    const scratch = newScratch()
    const settings = { ...NO_EXTENSIONS, ...(!mayTakeMachine && BOUNDED), temp_directory: join(scratch.path, 'spill') }
    const database = new Database(await DuckDBInstance.create(':memory:', settings), scratch)
    const folders = [scratch.path, ...(folder ? [folder] : [])]
    await database.run(`
      SET GLOBAL TimeZone = 'UTC';
      SET allowed_directories = [${folders.map(literal)}, ${folders.map(onlyPath)}];
      SET enable_external_access = false;
      SET lock_configuration = true`)
    return database
  }

  /** A name that no table or scratch file has. */
  newName(): string {
    return `scratch_${++this.#names}`
  }

  newPath(): string {
    return join(this.scratch.path, this.newName())
  }

  /** Gives how many rows it wrote. */
  run(sql: string, parameters?: Parameters): Promise<number> {
    return this.#connected(async (connection) => (await connection.run(sql, usedBy(sql, parameters))).rowsChanged)
  }

  /** For a result that is known to be short. */
  all<Row>(sql: string, parameters?: Parameters): Promise<Row[]> {
    return this.#connected(async (connection) => {
      const result = await connection.runAndReadAll(sql, usedBy(sql, parameters))
      return result.getRows().map((values) => rowOf<Row>(result.columnNames(), values))
    })
  }

  /** The query runs to its end first, so that one which fails has given no rows. */
  async keep<Row>(sql: string, parameters?: Parameters): Promise<Kept<Row>> {
    const table = this.newName()
    await this.run(`CREATE TABLE ${table} AS ${sql}`, parameters)
    const [size] = await this.all<{ count: bigint }>(`SELECT count(*) AS count FROM ${table}`)
    const described = await this.all<{ column_name: string; column_type: string }>(`DESCRIBE ${table}`)
    const columns = described.map((each) => ({ name: each.column_name, type: each.column_type }))
    const count = Number(size?.count)
    return { table, count, columns, rows: () => this.#rowsOf<Row>(table, count) }
  }

  close(): void {
    this.instance.closeSync()
    this.scratch.remove()
  }

  async *#rowsOf<Row>(table: string, count: number): AsyncGenerator<Row> {
    const connection = await this.instance.connect()
    try {
      const result = await connection.stream(`FROM ${table}`)
      const names = result.columnNames()
      let given = 0
      for await (const chunk of result) {
        for (const values of chunk.getRows()) yield rowOf<Row>(names, values)
        given += chunk.rowCount
      }
      // A stream that fails just ends.
      if (given !== count) throw new Error(`DuckDB gave ${given} of ${count} rows`)
    } finally {
      connection.closeSync()
    }
  }

  /** A connection runs one statement at a time, so each has its own. */
  async #connected<T>(work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const connection = await this.instance.connect()
    try {
      return await work(connection)
    } finally {
      connection.closeSync()
    }
  }
}

function usedBy(sql: string, parameters: Parameters | undefined) {
  const names = [...sql.matchAll(PARAMETER)].map(([, name = '']) => name)
  const used = names.filter((name) => parameters && name in parameters)
  return used.length > 0 ? Object.fromEntries(used.map((name) => [name, parameters?.[name] ?? null])) : undefined
}
