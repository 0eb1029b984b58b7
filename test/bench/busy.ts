import { BASELINES, earmark, parseRow } from './contenders.js'
import { printTable, shown } from './report.js'

const rowsOf = (kinds, crowds) => kinds.flatMap((kind) => crowds.map((crowd) => `${kind}:${crowd}`))

const INSTANCES = [1, 2, 8, 32, 128]
const ARRIVING = ['holds:300/s', 'checkouts:200/s']

async function compare(row, { alone, seconds, timing }) {
  const run = { ...parseRow(row), seconds, timing }
  const ours = await earmark(run)
  const cells = { Calls: row, 'A second': ours.rate }
  // No hand-written design keeps up with the fixed rates, so there it would only measure the length of the run.
  for (const [name, baseline] of alone || run.perSecond ? [] : Object.entries(BASELINES)) {
    if (!baseline.kinds.includes(run.kind)) continue
    const { rate, p99 } = await baseline.run(run)
    cells[`Times ${name} (its rate, p99)`] = `${shown(ours.rate / rate)} (${shown(rate)}, ${shown(p99)})`
  }
  return {
    ...cells,
    'p50 ms': ours.p50,
    'p99 ms': ours.p99,
    'Write units': ours.writeUnits,
    'Read units': ours.readUnits,
    'Round trips': ours.roundTrips,
    '503s': ours.unknown,
    Throttles: ours.throttles,
    // Over 1,000, the run has lived on the key's burst, and a longer one would be slower.
    "Busiest key's write units a second": ours.busiestKey,
    ...(run.perSecond && { Instances: ours.instances, 'Turned away': ours.turnedAway }),
  }
}

async function table(title, rows, options) {
  const results = []
  for (const row of options.only ?? rows) results.push(await compare(row, options))
  printTable(`${title} (modelled, ${options.seconds} s; units and round trips are for each success)`, results)
  return results
}

/** Single calls on one wallet that everyone wants. */
export async function busy(options) {
  await table('Single calls on one busy wallet', rowsOf(['holds', 'checkouts'], INSTANCES), options)
  if (!options.only) await table('Callers that arrive at a fixed rate', ARRIVING, options)
}

/** The other ways to write to that wallet. A batch's rate is of its commands, and an atomic batch counts once. */
export async function writes(options) {
  const rows = [...rowsOf(['keyed', 'noted', 'atomic', 'approvals'], [8, 32, 128]), ...rowsOf(['batches'], [1, 8])]
  const results = await table('Other writes to one busy wallet', rows, options)
  const [one, eight] = rowsOf(['batches'], [1, 8]).map(
    (row) => results.find(({ Calls }) => Calls === row)?.['A second'],
  )
  if (one && eight) console.log(`\nEight senders of batches reach ${shown(eight / one)} of one sender's rate.`)
}

const DOUBTS = { 'Transactions at twice the time': { transactionScale: 2 }, 'A spread of 3 ms': { spreadMs: 3 } }

/** How much the figures depend on the two assumptions that are least sure. */
export async function sensitivity(options) {
  const rows = [...rowsOf(['holds', 'checkouts'], [8, 32, 128]), ...ARRIVING]
  for (const [title, timing] of Object.entries(DOUBTS)) {
    await table(title, rows, { ...options, timing: { ...options.timing, ...timing } })
  }
}
