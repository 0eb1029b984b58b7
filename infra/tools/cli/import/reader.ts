import { Amounts, BadRow, badCell, type DecimalMark } from './cells.js'
import { Columns, type Layout, plain, quoted } from './columns.js'
import { type DateOrder, readDeadline } from './deadlines.js'
import { openSheet } from './sheet.js'
import { Unit } from './unit.js'

export interface Place {
  readonly file: string
  readonly line: number
}

export interface Problem extends Place {
  readonly cause: string
}

/** How the files are to be read. */
export interface Dialect {
  readonly unit: string
  readonly exponent: number
  /** Where a deadline that is given as a day starts or ends. */
  readonly timeZone: string
  readonly decimalMark?: DecimalMark
  readonly dateOrder?: DateOrder
  readonly column?: readonly string[]
  readonly ignoreColumn?: readonly string[]
}

export interface Sources extends Dialect {
  readonly balances: string
  readonly holds?: string
  /** Wallets that would be taken for totals. */
  readonly isWallet?: readonly string[]
  /** By the service's clock. */
  readonly now: number
  /** It has no entries yet, so the files are all that it will have. */
  isNew(wallet: string): Promise<boolean>
}

/** Its cells are read when they are asked for, and throw a `BadRow` if they can't be. */
export interface ReadRow<Field extends string> {
  readonly line: number
  readonly cells: Readonly<Record<Field, string>>
  /** Of each field that the file has. */
  readonly headers: Partial<Record<Field, string>>
  amount(field: Field): bigint
  deadline(): number | undefined
}

type Common = 'expiresAt' | 'currency'

/** Reads files to their ends, and gathers what is wrong with their rows. */
export class Reader {
  readonly problems: Problem[] = []
  readonly ignoredColumns: string[] = []
  readonly columns: Columns
  readonly #unit: Unit
  #count = 0

  constructor(
    private readonly dialect: Dialect,
    private readonly onRow: (count: number) => void,
    /** Those that `--column` may name. By default, the import's. */
    fields?: readonly string[],
  ) {
    this.#unit = new Unit(dialect.unit)
    this.columns = new Columns(this.#unit, dialect.column, dialect.ignoreColumn, fields)
  }

  /** Gives the header of each field that the file has. */
  async eachRow<Field extends string>(
    file: string,
    layouts: readonly Layout<Field | Common>[],
    take: (row: ReadRow<Field | Common>) => void,
  ): Promise<Partial<Record<Field | Common, string>>> {
    const { exponent, decimalMark, timeZone, dateOrder } = this.dialect
    const { rows, delimiter, headers, ignored } = await openSheet(file, layouts, this.columns)
    const amounts = new Amounts(this.#unit, exponent, delimiter, decimalMark)
    const header = headers.expiresAt ?? ''
    const deadlines = { header, includesDay: plain(header) !== 'expiresat', timeZone, dateOrder }
    for await (const { line, cells, fault, telling } of rows) {
      this.onRow(++this.#count)
      for (const { header, text } of telling) this.problems.push({ file, line, cause: doubtAbout(header, text) })
      try {
        if (fault) throw new BadRow(fault)
        if (cells.currency && !this.#unit.is(cells.currency)) {
          throw badCell(`${headers.currency}`, cells.currency, `is not the ledger's unit, ${this.#unit.name}`)
        }
        take({
          line,
          cells,
          headers,
          amount: (field) => amounts.read(field, cells[field]),
          deadline: () => readDeadline(deadlines, cells.expiresAt),
        })
      } catch (error) {
        if (!(error instanceof BadRow)) throw error
        this.problems.push({ file, line, cause: error.message })
      }
    }
    this.ignoredColumns.push(...ignored)
    return headers
  }
}

const doubtAbout = (header: string, text: string) =>
  `The column ${quoted(header)} says ${quoted(text)}, which could change what the row means. ` +
  `Read it with --column or, if it changes no row, pass --ignore-column ${JSON.stringify(header)}.`
