import { Unreachable } from '../../../shared/rewind/context.js'
import { take } from '../../../shared/store/dynamo/table.js'
import { Chance } from '../chance.js'
import { Clients } from '../clients.js'
import { iso } from '../model/books.js'
import { addDays } from '../model/zones.js'
import { failureOf, type Outcome, settingsFor, sweepEveryMinute } from '../simulate.js'
import { Workload } from '../workload.js'
import { checkRewound } from './checks.js'
import { Recording } from './recording.js'
import { Restored } from './restored.js'

const MINUTE = 60_000
const BURSTS = 12

/** The usual load and faults, in bursts over a quarter of an hour or so, with a few closings among them. */
async function load(world: Recording, commands: number): Promise<void> {
  const { scheduler, weather, books } = world
  const { chance } = weather
  const workload = new Workload(world)
  const clients = new Clients(world, workload)
  scheduler.spawn(0, () => sweepEveryMinute(world, () => world.sweep()))
  for (let burst = 1; burst <= BURSTS; burst++) {
    const { ledger } = chance.pick(workload.wallets)
    const closedThrough = addDays(books.dayIn(ledger, scheduler.now), burst - BURSTS - 3)
    const closing = chance.odds(0.2) && world.send({ op: 'period', ledger, closedThrough }, 'accountant')
    await Promise.all([closing, clients.run((commands * burst) / BURSTS)])
    await scheduler.sleep(chance.next() * 2 * MINUTE)
  }
  weather.isCalm = true
  await scheduler.sleep(2 * MINUTE)
}

/** Both the moment and the backup's minute are where commits are, if there are any so late. */
function takeBackup(source: Recording, chance: Chance) {
  const dated = source.commits.filter(({ time }) => time > 0)
  const early = dated.filter(({ time }) => time < dated.at(-1).landedAt - 5 * MINUTE)
  const to = chance.pick(early).time + chance.pick([0, 0, -1, chance.whole(0, 5000)])
  const late = dated.filter(({ landedAt }) => landedAt > to + 4 * MINUTE)
  const near = late[Math.floor(late.length * chance.next() ** 2)]?.landedAt ?? 0
  const restoredAt = Math.ceil(Math.max(to + 5 * MINUTE, near + chance.next() * MINUTE))
  const cuts = new Map<string, number>()
  const cutOf = (name: string) => cuts.get(name) ?? cuts.set(name, restoredAt - chance.next() * MINUTE).get(name)
  return { to, restoredAt, ...source.tableWith(({ landedAt }, name) => landedAt <= cutOf(name)) }
}

const isNearClosing = ({ commits }: Recording, to: number) =>
  commits.some(
    ({ time, writes }) => Math.abs(time - to) < MINUTE && writes.some(([name]) => name.startsWith('period#')),
  )

/** Says whether it was rewound. Only a moment near a closing may be refused, and that must be. */
async function rewindOne(source: Recording, chance: Chance): Promise<boolean> {
  const count = (what: string, more = 1) => source.weather.count(`backups: ${what}`, more)
  const { to, restoredAt, items, isTorn } = takeBackup(source, chance)
  const restored = new Restored(source, items, to, restoredAt, chance.whole(0, 2 ** 30))
  const violation = (complaint: string, evidence?: object) => restored.history.violation(undefined, complaint, evidence)

  const check = async () => {
    if (isNearClosing(source, to)) {
      const refusal = await restored.rewind().catch((error) => error)
      if (!(refusal instanceof Unreachable)) throw violation('A moment near a closing was not refused', { refusal })
      count('refused, as within a minute of a closing')
      return false
    }
    if (isTorn) count('torn')
    if (isTorn && (await restored.passesAudit())) count('torn, and passed by the audit alone')
    const first = await restored.rewind(chance.odds(0.3) ? chance.whole(1, 8) : undefined)
    if (!first) count('killed halfway and run again')
    const plan = first ?? (await restored.rewind())
    if (plan.inexactCount > 0) throw violation('Orders were named', { orders: await take(plan.inexact()) })
    for (const [kind, { restored: putBack }] of plan.edits.counts) if (putBack) count(`${kind} items put back`, putBack)
    restored.weather.isCalm = true
    await checkRewound(source, restored)
    count('rewound')
    return true
  }
  return restored.run(check).catch((error) => {
    error.message = `Rewinding to ${iso(to)} from ${iso(restoredAt)}: ${error.message}`
    throw error
  })
}

/** Runs one seed, and then rewinds this many backups of it, in which each item is cut at its own time within a minute. */
export async function simulateBackups(seed: number, backups: number, commands = 600): Promise<Outcome> {
  const source = new Recording({ ...settingsFor(seed), dropsShortcuts: false })
  const chance = new Chance(seed + 2 ** 30)
  const run = async () => {
    await source.run(() => load(source, commands))
    for (let done = 0; done < backups; ) if (await rewindOne(source, chance)) done++
  }
  const failure = await run().catch(failureOf)
  return { seed, counts: source.weather.counts, digest: source.history.digest, failure }
}
