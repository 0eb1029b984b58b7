import type { Batch } from '../books/batch.js'
import type { Database, Kept, Parameters } from '../books/database.js'
import { REPORTS } from '../books/reports.js'
import type { Payment } from './provider-file.js'

/** One reference, with what it adds up to on each side that has it. */
export interface Difference {
  readonly reference: string | null
  readonly file: bigint | null
  readonly books: bigint | null
  /** Of its first row in the file. */
  readonly line: bigint | null
  /** One of its entries, as a wallet's id and a seq. */
  readonly entry: string | null
}

export interface Totals {
  readonly rows: bigint
  readonly file: bigint
  readonly legs: bigint
  readonly books: bigint
  /** References that agree. */
  readonly matched: bigint
  readonly left_out_rows: bigint
  readonly left_out: bigint
}

/**
 * A payment can have several rows and several legs, so each reference's are added up. What was booked and then
 * reversed under one reference is no difference, since nothing more could be done about it.
 */
export async function match(database: Database, payments: Batch<Payment>, parameters: Parameters) {
  await database.run(`CREATE TABLE booked AS ${REPORTS.reconcile}`, parameters)
  await database.run(`
    CREATE TABLE payments AS FROM ${payments.source()};
    CREATE TABLE paid AS
    SELECT line, amount, coalesce(known, ids[1]) AS reference, is_own AND known IS NULL AS is_left_out
    FROM payments LEFT JOIN (
      SELECT line, min_by(id, place) AS known
      FROM (
        SELECT line, unnest(ids) AS id, generate_subscripts(ids, 1) AS place FROM payments WHERE is_own OR len(ids) > 1
      )
      WHERE id IN (SELECT reference FROM booked) GROUP BY line
    ) USING (line);
    DROP TABLE payments;
    CREATE TABLE compared AS
    SELECT reference, rows.amount AS file, booked.amount AS books, line, entry,
      coalesce(file = books OR (file IS NULL AND books = 0), false) AS agrees
    FROM (
      SELECT reference, sum(amount) AS amount, min(line) AS line FROM paid WHERE NOT is_left_out
      GROUP BY reference, CASE WHEN reference IS NULL THEN line END
    ) AS rows FULL JOIN booked USING (reference)`)

  const [totals] = await database.all<Totals>(`
    FROM (SELECT count(*) AS rows, coalesce(sum(amount), 0) AS file FROM paid WHERE NOT is_left_out),
      (SELECT count(*) AS left_out_rows, coalesce(sum(amount), 0) AS left_out FROM paid WHERE is_left_out),
      (SELECT coalesce(sum(legs), 0) AS legs, coalesce(sum(amount), 0) AS books FROM booked),
      (SELECT count(*) AS matched FROM compared WHERE file = books)`)
  const differences: Kept<Difference> = await database.keep(
    'SELECT * EXCLUDE (agrees) FROM compared WHERE NOT agrees ORDER BY line, reference, entry',
  )
  return { totals: totals as Totals, differences }
}
