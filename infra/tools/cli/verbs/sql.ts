import {
  DuckDBArrayValue,
  DuckDBListValue,
  DuckDBStructValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
} from '@duckdb/node-api'
import { nothingOf } from '../books/copy.js'
import { type Database, isNumeric, type Kept } from '../books/database.js'
import { type BooksFlags, withBooks } from '../books/open.js'
import { ATHENA_FUNCTIONS, PUBLIC_TABLES, STORED_TABLES } from '../books/schema.js'
import { asCsv, textOf } from '../books/text.js'
import { csvHeader, type FormatFlags, formatOf } from '../csv.js'
import { CliError, EXIT } from '../errors.js'
import { counted, longColumns, mapped, print, printable, withDigits, withProgress, writeAll } from '../terminal.js'

export interface SqlFlags extends BooksFlags, FormatFlags {}

type Result = Kept<Record<string, unknown>>

/** DuckDB's `query` takes one SELECT and nothing else, so no query can write a file or change a setting. */
const USERS_QUERY = 'FROM query($query)'

/** The kinds of error that are the query's own. */
const OF_QUERY =
  /^(Parser|Syntax|Binder|Catalog|Conversion|Out of Range|Invalid Input|Invalid type|Permission|Not implemented|Missing Extension|Extension Autoloading|Parameter Not \w+|Mismatch Type|Divide by Zero|Decimal) Error: /

function explained(error: Error): Error {
  const [cause = ''] = error.message.replace(/^Failed to [\w ]+: /, '').split(/\n+LINE \d/)
  if (!OF_QUERY.test(cause) || /\.parquet/.test(cause)) return error
  const said = /single SELECT/.test(cause) ? 'It must be one SELECT, since the books are only read.' : cause
  return new CliError(`The query failed. ${said.replace(/stored_/g, '')}`, EXIT.usage)
}

/** Tries the query on empty tables. It needs `orders` if it works only with them. */
async function prepare(database: Database, query: string) {
  const empty = STORED_TABLES.map((table) => `CREATE VIEW stored_${table} AS ${nothingOf(table)}`)
  const define = ([name, sql]: [string, string]) => `CREATE VIEW ${name} AS ${sql}`
  const { orders, ...others } = PUBLIC_TABLES
  const describe = () => database.run(`DESCRIBE ${USERS_QUERY}`, { query })

  await database.run([ATHENA_FUNCTIONS, ...empty, ...Object.entries(others).map(define)].join(';'))
  const needsOrders = await describe().then(
    () => false,
    () => true,
  )
  await database.run(define(['orders', orders]))
  if (needsOrders) await describe().catch((error) => Promise.reject(explained(error)))
  return { needsOrders }
}

/** As JSON has it. Amounts stay `bigint`, and are written as strings. */
function plain(value: unknown): unknown {
  if (value === null || typeof value !== 'object') return value
  if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue) return value.items.map(plain)
  if (value instanceof DuckDBStructValue) {
    return Object.fromEntries(Object.entries(value.entries).map(([name, each]) => [name, plain(each)]))
  }
  const isTime = value instanceof DuckDBTimestampValue || value instanceof DuckDBTimestampTZValue
  return isTime && value.isFinite ? new Date(Number(value.micros / 1000n)).toISOString() : `${value}`
}

function cellOf(value: unknown): string {
  const shown = plain(value) ?? ''
  return typeof shown === 'object' ? JSON.stringify(shown, withDigits) : `${shown}`
}

/** `amount` is text only because its decimal places differ by ledger. A query can give that name to any text. */
async function hasAmounts(database: Database, { table, columns }: Result): Promise<boolean> {
  if (!columns.some(({ name, type }) => name === 'amount' && type === 'VARCHAR')) return false
  const others = `FROM ${table} WHERE NOT regexp_full_match(amount, '-?\\d+(\\.\\d+)?') LIMIT 1`
  return (await database.all(others)).length === 0
}

async function* csvOf(database: Database, result: Result, flags: SqlFlags) {
  const isDecimal = await hasAmounts(database, result)
  const columns = result.columns.map((column) => (column.name === 'amount' ? { ...column, isDecimal } : column))
  const text = asCsv(`FROM ${result.table}`, columns)
  yield csvHeader(text.header, flags)
  yield* textOf(database, text, [{}])
}

/** Counts are numbers, as elsewhere. Decimals and sums are strings, whatever their size. */
function fieldOf(type: string, value: unknown): unknown {
  const isCount = type === 'BIGINT' && value !== null && Number.isSafeInteger(Number(value))
  return isCount ? Number(value) : plain(value)
}

async function* tableOf({ columns, count, rows }: Result) {
  async function* cells() {
    yield columns.map(({ name }) => printable(name))
    yield* mapped(rows(), (row) => columns.map(({ name }) => printable(cellOf(row[name]))))
  }
  yield* longColumns(
    cells,
    columns.flatMap(({ name, type }, at) => (isNumeric(type) || name === 'amount' ? [at] : [])),
  )
  yield `${counted(count, 'row')}.`
}

export async function sql(query: string, flags: SqlFlags): Promise<void> {
  const format = formatOf(flags)
  const answer = async ({ database }: { database: Database }) => {
    const result: Result = await withProgress((update) => {
      update('Running the query')
      return database.keep<Record<string, unknown>>(USERS_QUERY, { query })
    }).catch((error) => Promise.reject(explained(error)))
    if (format === 'csv') return writeAll(csvOf(database, result, flags))
    const { columns, rows } = result
    const fields = (row: Record<string, unknown>) => columns.map(({ name, type }) => [name, fieldOf(type, row[name])])
    const objects = mapped(rows(), (row) => Object.fromEntries(fields(row)))
    return print({ json: format === 'json' }, objects, () => tableOf(result))
  }
  await withBooks(flags, answer, { json: true, mayTakeMachine: true, prepare: (database) => prepare(database, query) })
}
