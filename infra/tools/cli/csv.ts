import type { Options } from 'csv-stringify'
import { stringify } from 'csv-stringify/sync'

/** By this mark at a file's start, Excel knows UTF-8. */
export const BOM = '\uFEFF'

/** An amount with a point. Unlike a string, it isn't escaped when it starts with a minus. */
interface Decimal {
  readonly digits: string
}

export type Cell = string | number | bigint | Decimal | undefined

/** A spreadsheet may skip what is blank or invisible before it looks for a sign. `escape_formulas` skips nothing. */
const FORMULA = /^[\t\r\n]|^[\p{Z}\p{C}\p{Default_Ignorable_Code_Point}]*[=+@-]/u

/** NFKC turns the signs' full-width and small forms into plain ones, as some spreadsheets do. */
const escapeFormula = (text: string) => (FORMULA.test(text.normalize('NFKC')) ? `'${text}` : text)

const CSV_OPTIONS: Options = {
  // Unquoted, text after a semicolon or a tab would start a cell of its own in some spreadsheets.
  quoted_string: true,
  record_delimiter: 'windows',
  cast: { string: escapeFormula, object: (cell) => `${cell.digits}` },
}

export const csv = (rows: Cell[][]): string => stringify(rows, CSV_OPTIONS)
