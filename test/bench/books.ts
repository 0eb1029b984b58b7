import { linkSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Copy, PARQUET } from '../../infra/tools/cli/books/copy.js'
import { Database, literal } from '../../infra/tools/cli/books/database.js'
import { Folder } from '../../infra/tools/cli/books/folder.js'
import { startTable } from './books-table.js'
import { printTable, shown } from './report.js'
import { monthEndVerbs } from './verb.js'

const daysOf = (month) => ['--from', `${month}-01`, '--through', `${month}-31`]

const reportsOf = (month) => [
  ['trial-balance', ...daysOf(month)],
  ['balances', '--through', `${month}-31`],
  ['export', ...daysOf(month)],
]

const ROUNDS = 3

/**
 * A year of 100 entries in each wallet, and then a month more. The ways of running the reports take turns, so that a
 * slow spell falls on all alike. EARMARK_BASELINE is another release's command line.
 */
async function onTable(books, wallets = 2000) {
  const table = await startTable()
  const reports = reportsOf('2031-01')
  const keptOf = (round) => ['--books', `${books}-${round}`]
  for (let month = 0; month < 12; month++) await table.writeMonth(month, month % 3 ? 8 : 9)
  await table.spread(wallets)
  for (let round = 0; round < ROUNDS; round++) await table.run([...reports[0], ...keptOf(round)])
  await table.writeMonth(12, 8)
  await table.spread(wallets)

  const { EARMARK_BASELINE: program } = process.env
  const ways = {
    ...(program && { Baseline: (words) => table.run(words, { program }) }),
    'Kept, a month later': (words, round) => table.run([...words, ...keptOf(round)]),
    'No kept copy': (words) => table.run(words),
    'First run, kept': (words, round) => table.run([...words, ...keptOf(`${round}-${words[0]}`)]),
  }
  const samples = []
  for (let round = 0; round < ROUNDS; round++) {
    for (const [How, run] of Object.entries(ways))
      for (const words of reports) samples.push({ How, Verb: words[0], ...(await run(words, round)) })
  }
  const middle = (How, Verb) =>
    samples.filter((row) => row.How === How && row.Verb === Verb).sort((a, b) => a.Seconds - b.Seconds)[ROUNDS >> 1]
  const secondsIn = (How, verbs) => verbs.reduce((sum, [Verb]) => sum + middle(How, Verb).Seconds, 0)
  const ratioOf = (How, verbs) => program && { 'Of baseline': secondsIn(How, verbs) / secondsIn('Baseline', verbs) }
  const rows = Object.keys(ways).flatMap((How) => [
    ...reports.map((words) => ({ ...middle(How, words[0]), ...ratioOf(How, [words]) })),
    { How, Verb: 'All three', Seconds: secondsIn(How, reports), ...ratioOf(How, reports) },
  ])
  printTable(`The reports on ${shown(100 * wallets)} entries and a twelfth more, the middle of ${ROUNDS} runs`, rows)
  await table.stop()
}

const WALLETS = 20_000

/** As many as make a file of the size that a first run writes. */
const WALLETS_A_FILE = 600

/** Each wallet has the first one's history, with keys and references of its own, and its amounts times a factor. */
const VARIED = {
  wallet: "'w' || n",
  key: 'md5(key || n)',
  reference: "'pay_' || left(md5(n || key), 14)",
  amount_minor: 'CAST(amount_minor * (1 + n % 997) AS DECIMAL(38,0))',
}
const CHANGES = {
  entries: {
    ...VARIED,
    balance_change_minor: 'CAST(balance_change_minor * (1 + n % 997) AS DECIMAL(38,0))',
    json: 'replace("json", key, md5(key || n))',
  },
  legs: {
    ...VARIED,
    account: "replace(account, 'w0', 'w' || n)",
    amount: 'CAST(amount_minor * (1 + n % 997) * 0.01 AS VARCHAR)',
  },
  wallets: { wallet: VARIED.wallet },
}

/**
 * Turns the copy of one wallet into that of many, without the table's having their entries. January's files are listed
 * eleven times, which is as much to read as eleven months and far less to generate.
 */
async function multiply(books) {
  const folder = await Folder.claim(books, () => {})
  const database = await Database.open({ folder: folder.path })
  const contents = await folder.read()
  const copy = new Copy(database, folder.path)
  const files = []
  for (const file of contents.files) {
    const { table } = file
    const changes = Object.entries(CHANGES[table]).map(([name, value]) => `${value} AS "${name}"`)
    const step = table === 'wallets' ? WALLETS : WALLETS_A_FILE
    for (let first = 0; first < WALLETS; first += step) {
      const path = `${dirname(file.path)}/${files.length}.parquet`
      const rows = await database.run(`COPY (
        SELECT one.* REPLACE (${changes})
        FROM ${copy.source(table, [file])} AS one, range(${first}, ${Math.min(first + step, WALLETS)}) AS many (n)
        ORDER BY ${table === 'wallets' ? '' : 'booked_on,'} n
      ) TO ${literal(join(folder.path, path))} (${PARQUET})`)
      files.push({ table, path, rows })
      for (let again = 1; path.includes('2030-01') && again < 11; again++) {
        const link = path.replace('.parquet', `-${again}.parquet`)
        linkSync(join(books, path), join(books, link))
        files.push({ table, path: link, rows })
      }
    }
  }
  await folder.commit({ ...contents, files })
  database.close()
  await folder.release()
  return files.reduce((bytes, { path }) => bytes + statSync(join(books, path)).size, 0)
}

async function onCopy(books) {
  const table = await startTable()
  await table.writeMonth(0, 84)
  await table.writeMonth(2, 83)
  await table.run(['export', '--books', books])
  const bytes = await multiply(books)
  await table.spread(WALLETS, ['wallet'])

  const verbs = {
    ...Object.fromEntries(reportsOf('2030-03').map((words) => [words[0], [words]])),
    ...monthEndVerbs(dirname(books), '2030-03-01', '2030-03-31'),
  }
  const rows = []
  for (const [Verb, [words, options]] of Object.entries(verbs))
    rows.push({ Verb, ...(await table.run([...words, '--books', books], options)) })
  printTable(
    `The last month's reports on a generated copy of 20,000,000 entries, of ${Math.round(bytes / 1e6)} MB`,
    rows,
  )
  await table.stop()
}

/** `--only` may name `copy`, `table` or `table:WALLETS`. */
export async function books({ only = ['table', 'copy'] }) {
  for (const [part, wallets] of only.map((each) => each.split(':'))) {
    const folder = mkdtempSync(join(tmpdir(), 'earmark-bench-'))
    await { table: onTable, copy: onCopy }
      [part](join(folder, 'books'), wallets && Number(wallets))
      .finally(() => rmSync(folder, { recursive: true }))
  }
}
