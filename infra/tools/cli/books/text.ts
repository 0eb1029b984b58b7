import { createReadStream } from 'node:fs'
import { rm } from 'node:fs/promises'
import { FORMULA } from '../csv.js'
import { type Database, identifier, isNumeric, literal, type Parameters } from './database.js'

// A query's rows as text. DuckDB writes it, which is far faster at that than a loop here.

/** A query, and how COPY is to write its rows. */
export interface Text {
  readonly header: readonly string[]
  readonly sql: string
  readonly options: string
}

export interface CsvColumn {
  readonly name: string
  readonly type: string
  /** It is text that has only decimals, and is written as a number. */
  readonly isDecimal?: boolean
  /** It is text that no user's gets into. */
  readonly isOwn?: boolean
}

const isBare = ({ type, isDecimal }: CsvColumn) => isDecimal || isNumeric(type)

function cellOf(column: CsvColumn): string {
  const { type, isOwn } = column
  const value = identifier(column.name)
  if (isBare(column) || isOwn || type === 'DATE') return value
  if (/^(STRUCT|MAP)\(|]$/.test(type)) return `to_json(${value})`
  if (type.startsWith('TIMESTAMP')) return `strftime(${value}, '%Y-%m-%dT%H:%M:%S.%gZ')`
  const text = `CAST(${value} AS VARCHAR)`
  // Most text starts with a letter, and that is far quicker to see than to match the pattern.
  return `CASE WHEN ${text} >= 'A' AND ${text} < '~' THEN ${text}
    WHEN regexp_matches(${text}, ${literal(FORMULA)}) THEN '''' || ${text} ELSE ${text} END`
}

/** The same CSV as `csv` writes: text is quoted and is no formula, and numbers are bare. */
export function asCsv(query: string, columns: readonly CsvColumn[]): Text {
  const quoted = columns.flatMap((column, at) => (isBare(column) ? [] : `c${at}`))
  return {
    header: columns.map(({ name }) => name),
    sql: `SELECT ${columns.map((column, at) => `${cellOf(column)} AS c${at}`)} FROM (${query})`,
    options: `NEW_LINE '\\r\\n'${quoted.length > 0 ? `, FORCE_QUOTE (${quoted})` : ''}`,
  }
}

export const asLines = (query: string, line: string): Text => ({
  header: [],
  sql: `SELECT ${line} FROM (${query})`,
  options: "QUOTE '', ESCAPE ''",
})

/** The text for each set of parameters in turn. One is made while the one before it is read. */
export async function* textOf(database: Database, { sql, options }: Text, parts: readonly Parameters[]) {
  const make = (parameters: Parameters | undefined) => {
    if (!parameters) return undefined
    const path = database.newPath()
    const copy = `COPY (${sql}) TO ${literal(path)} (FORMAT csv, HEADER false, ${options})`
    const made = database.run(copy, parameters).then(() => path)
    // It may fail before it is awaited, or never be.
    made.catch(() => {})
    return made
  }
  let next = make(parts[0])
  try {
    for (let at = 1; next; at++) {
      const path: string = await next
      next = make(parts[at])
      yield* createReadStream(path, 'utf8') as AsyncIterable<string>
      await rm(path)
    }
  } finally {
    await next?.catch(() => {})
  }
}
