import { randomUUID } from 'node:crypto'
import { isGeneratorObject } from 'node:util/types'
import { formatAmount } from '../../../shared/client/amounts.js'

export type Many<T> = Iterable<T> | AsyncIterable<T>

/** Resolves once the reader has taken the text, and rejects if it has gone. */
export const write = (text: string): Promise<void> =>
  new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())))

const CHUNK_LENGTH = 64 * 1024

/** Waits for a slow reader before it asks for more. */
export async function writeAll(pieces: Many<string>, send: (text: string) => Promise<void> = write): Promise<void> {
  let waiting = ''
  for await (const piece of pieces) {
    waiting += piece
    if (waiting.length < CHUNK_LENGTH) continue
    await send(waiting)
    waiting = ''
  }
  if (waiting) await send(waiting)
}

/** Users' text can hold line breaks and escape sequences, which a terminal would obey. */
export const printable = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )

/** Lines for a person, on stderr. */
export async function warn(lines: Many<string>): Promise<void> {
  for await (const line of lines) await new Promise((resolve) => process.stderr.write(`${printable(line)}\n`, resolve))
}

export const withDigits = (_: string, value: unknown) => (typeof value === 'bigint' ? `${value}` : value)

/** A generator in the result becomes an array with a row to a line, and is never in memory whole. */
async function* jsonLines(result: object): AsyncGenerator<string> {
  const mark = randomUUID()
  const lists: Many<unknown>[] = []
  const marking = (name: string, value: unknown) =>
    isGeneratorObject(value) && lists.push(value) ? mark : withDigits(name, value)

  for (const line of JSON.stringify(result, marking, 2).split('\n')) {
    const [before = '', after] = line.split(`"${mark}"`)
    if (after === undefined) {
      yield line
      continue
    }
    const indent = ' '.repeat(before.search(/\S|$/))
    let [previous, comma] = [`${before}[`, '']
    for await (const row of lists.shift() ?? []) {
      yield previous + comma
      previous = `${indent}  ${JSON.stringify(row, withDigits)}`
      comma = ','
    }
    yield* [previous, `${indent}]${after}`]
  }
}

/** A verb's result: as JSON with amounts in strings of minor units, or as lines for a person. */
export function print({ json }: { json?: boolean }, result: object, lines: () => Many<string>): Promise<void> {
  // JSON leaves some controls as they are, and reads the same with them escaped.
  return writeAll(mapped(json ? jsonLines(result) : lines(), (line) => `${printable(line)}\n`))
}

export async function* mapped<From, To>(all: Many<From>, change: (each: From) => To): AsyncGenerator<To> {
  for await (const each of all) yield change(each)
}

type Cells = readonly string[]

/** Measures rows, and then pads them. Columns whose index is in `numeric` are aligned to the right. */
function ruler(numeric: readonly number[] = []) {
  const widths: number[] = []
  const pad = (cell: string, at: number) => cell[numeric.includes(at) ? 'padStart' : 'padEnd'](widths[at] ?? 0)
  return {
    measure(row: Cells): void {
      for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length)
    },
    line: (row: Cells) => `  ${row.map(pad).join('  ')}`.trimEnd(),
  }
}

export function columns(rows: readonly Cells[], numeric?: readonly number[]): string[] {
  const { measure, line } = ruler(numeric)
  rows.forEach(measure)
  return rows.map(line)
}

/** As `columns`, for more rows than memory holds. It goes through them twice. */
export async function* longColumns(rows: () => Many<Cells>, numeric?: readonly number[]): AsyncGenerator<string> {
  const { measure, line } = ruler(numeric)
  for await (const row of rows()) measure(row)
  for await (const row of rows()) yield line(row)
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en-US')} ${count === 1 ? one : many}`

/** From the `UNIT/EXPONENT` that items carry, which is how the tools do without a configuration. */
export function scaleOf(stored: string) {
  const [, unit = stored, places = '0'] = /^(.*)\/(\d\d?)$/s.exec(stored) ?? []
  const exponent = Number(places)
  return { unit, exponent, show: (amount: bigint) => formatAmount(amount, exponent) }
}

const BAR_WIDTH = 30

/** Gives a function to call as each of `total` things is done, which passes a progress bar to `update`. */
export function bar(label: string, total: number, update: (status: string) => void): () => void {
  let done = 0
  return () => {
    if (++done % Math.ceil(total / 1000) !== 0 && done < total) return
    const filled = '#'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '-')
    update(`${label} [${filled}] ${done.toLocaleString('en-US')} of ${total.toLocaleString('en-US')}`)
  }
}

/** Shows on stderr how far `work` has come: in place on a terminal, and as an occasional line in a log. */
export async function withProgress<T>(work: (update: (status: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process
  let status = ''
  let isShown = false
  const show = () => {
    if (status) stderr.write(stderr.isTTY ? `\r${status}\x1b[K` : `${status}\n`)
    isShown ||= Boolean(status)
  }
  const timer = setInterval(show, stderr.isTTY ? 250 : 5000)
  try {
    return await work((latest) => {
      status = latest
    })
  } finally {
    clearInterval(timer)
    if (isShown && stderr.isTTY) stderr.write('\r\x1b[K')
  }
}
