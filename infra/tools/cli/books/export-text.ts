import { REPORTS } from './reports.js'
import { type ColumnTypes, LEGS } from './schema.js'
import { asCsv, asLines } from './text.js'

const MANIFEST = {
  ledger: 'VARCHAR',
  wallet: 'VARCHAR',
  ...Object.fromEntries(
    ['last_seq', 'last_journal_seq', 'before', 'exported', 'after'].map((name) => [name, 'BIGINT']),
  ),
}

const OWN = ['type', 'side', 'metadata']

const columnsOf = (types: ColumnTypes) =>
  Object.entries(types).map(([name, type]) => ({ name, type, isDecimal: name === 'amount', isOwn: OWN.includes(name) }))

const COUNTERS = 'lastSeq: last_seq, lastJournalSeq: last_journal_seq'

export const EXPORT_FORMATS = {
  /** A row for each leg. */
  csv: {
    journal: asCsv(REPORTS.export, columnsOf(LEGS)),
    manifest: asCsv(REPORTS['export-manifest'], columnsOf(MANIFEST)),
  },

  /** A line for each entry, as the API gives it. */
  jsonl: {
    journal: asLines(
      REPORTS['export-entries'],
      `regexp_replace("json", '}$', ',') || substr(to_json({unit: unit, exponent: exponent, ${COUNTERS}}), 2)`,
    ),
    manifest: asLines(
      REPORTS['export-manifest'],
      `to_json({ledger: ledger, wallet: wallet, ${COUNTERS}, "before": "before", exported: exported, "after": "after"})`,
    ),
  },
}
