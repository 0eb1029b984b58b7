import { createReadStream } from 'node:fs'
import { pipeline } from 'node:stream'
import { CsvError, parse } from 'csv-parse'
import { parse as parseWhole } from 'csv-parse/sync'
import { CliError, EXIT } from '../errors.js'
import type { Columns, Layout } from './columns.js'

export interface Row<Name extends string> {
  readonly line: number
  /** Empty for a column that the file or the row lacks. */
  readonly cells: Readonly<Record<Name, string>>
  /** Why its cells can't be matched with the columns. */
  readonly fault?: string
  /** Its cells in unread columns that could change what it means. Each column is given once, at its first. */
  readonly telling: readonly { header: string; text: string }[]
}

export interface Sheet<Name extends string> {
  readonly delimiter: string
  readonly headers: Partial<Record<Name, string>>
  /** The columns that aren't read. */
  readonly ignored: readonly string[]
  readonly rows: AsyncIterable<Row<Name>>
}

const DELIMITERS = [',', ';', '\t']
const LINE_BREAK = /\r\n?|\n/g
const HEAD_BYTES = 64 * 1024

const CSV = {
  bom: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  max_record_size: 1024 * 1024,
}

/** Excel pads a typed `a, "b"` and guards an id as `="007"`, and neither is a quoted field to a CSV parser. */
const textOf = (cell: string) => cell.trim().replace(/^=?"(.*)"$/, '$1')

/** A column with no header goes by its number. */
const headersIn = (row: readonly string[]) => row.map((text, at) => text || `column ${at + 1}`)

/** The first row that names every required column, under any delimiter. What is above it is a title. */
function findHeader(head: Buffer, isHeader: (row: string[]) => boolean) {
  for (const delimiter of DELIMITERS) {
    const records: string[][] = parseWhole(head, { ...CSV, delimiter, skip_records_with_error: true })
    const rows = records.map((record) => record.map(textOf))
    const index = rows.findIndex((row) => isHeader(headersIn(row)))
    const names = rows[index]
    if (names) return { delimiter, index, names }
  }
}

/** Reads a CSV file as a stream, once, so it may be a pipe. It has the first of the layouts that its header fits. */
export async function openSheet<Name extends string>(
  path: string,
  layouts: readonly Layout<Name>[],
  columns: Columns,
): Promise<Sheet<Name>> {
  const refused = (complaint: string) => new CliError(`${path} ${complaint}.`, EXIT.usage)
  const unreadable = (error: Error): never => {
    throw refused(`can't be read: ${error.message}`)
  }
  const file = createReadStream(path)
  const chunks: AsyncIterableIterator<Buffer> = file[Symbol.asyncIterator]()
  let head = Buffer.alloc(0)
  while (head.length < HEAD_BYTES) {
    const { done, value } = await chunks.next().catch(unreadable)
    if (done) break
    head = Buffer.concat([head, value])
  }

  const layoutOf = (row: string[]) => layouts.find((each) => columns.isHeader(each, row))
  const header = findHeader(head, (row) => layoutOf(row) !== undefined)
  const layout = (header && layoutOf(headersIn(header.names))) ?? (layouts.at(-1) as Layout<Name>)
  const { required, optional, example = 'Customer ID' } = layout
  const match = header && columns.match(layout, headersIn(header.names))
  if (!header || typeof match !== 'object') {
    file.destroy()
    const advice = `Name yours, as in --column ${required[0]}="${example}", and save it as CSV UTF-8`
    throw refused(`${match ?? `has no header row with the columns ${required.join(', ')}. ${advice}`}`)
  }

  const { delimiter, index, names } = header
  const places = [...required, ...optional].map((name) => [name, match.places.get(name) ?? -1] as const)
  const width = Math.max(names.findLastIndex(Boolean), ...match.places.values()) + 1
  const unproven = new Set(match.others.filter(({ isTelling }) => isTelling))
  // An unquoted 12,50 pushes the later cells along. If the last may be empty, only their number shows it.
  const mayEndEmpty = !required.some((name) => match.places.get(name) === width - 1)
  const isTooWide = (cells: string[]) =>
    cells.slice(width).some(Boolean) || (delimiter === ',' && mayEndEmpty && cells.length > names.length)

  function tellingIn(texts: readonly string[]) {
    const telling = [...unproven].filter(({ at, isTelling }) => isTelling?.(texts[at] ?? ''))
    for (const column of telling) unproven.delete(column)
    return telling.map(({ at, header }) => ({ header, text: `${texts[at]}` }))
  }

  async function* bytes() {
    yield head
    yield* chunks
  }

  async function* rows(): AsyncGenerator<Row<Name>> {
    // Counted here, because the parser counts a CRLF inside quotes as two lines.
    let nextLine = 1
    let seen = 0
    try {
      for await (const record of pipeline(bytes, parse({ ...CSV, delimiter }), () => {}) as AsyncIterable<string[]>) {
        const line = nextLine
        nextLine = record.reduce((next, cell) => next + (cell.match(LINE_BREAK)?.length ?? 0), line + 1)
        const texts = record.map(textOf)
        if (seen++ <= index || !texts.some(Boolean)) continue
        const cells = {} as Record<Name, string>
        for (const [name, at] of places) cells[name] = texts[at] ?? ''
        const fault = isTooWide(texts)
          ? `It has ${texts.length} cells, and the header has ${width}. Put quotes around a value that contains "${delimiter}".`
          : undefined
        yield { line, cells, fault, telling: fault ? [] : tellingIn(texts) }
      }
    } catch (error) {
      if (!(error instanceof CsvError)) unreadable(error as Error)
      // The parser is some records ahead of this loop, and drops them when it fails.
      const line = nextLine + Number((error as CsvError).records) - seen
      throw refused(`is not valid CSV. Look for a quote that is never closed, from line ${line} on`)
    } finally {
      file.destroy()
    }
  }

  const ignored = match.others.flatMap(({ at }) => names[at] || [])
  const headers = Object.fromEntries([...match.places].map(([name, at]) => [name, headersIn(names)[at]]))
  return { delimiter, headers: headers as Sheet<Name>['headers'], ignored, rows: rows() }
}
