import { fork } from 'node:child_process'
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { Command, InvalidArgumentError } from 'commander'
import type { Outcome } from './simulate.js'
import { type Counts, FAULTS } from './weather.js'

const atLeast = (least: number) => (text: string) => {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text)
  throw new InvalidArgumentError(`It must be a whole number from ${least} to 999999999.`)
}

const options = new Command('npm run simulate --')
  .description('Runs the real handlers under seeded faults, and checks every commit and reply against a model.')
  .option('--seed <n>', 'the first seed (default: 1)', atLeast(0))
  .option('--seeds <k>', 'how many seeds to run (default: 1 with --seed, otherwise 20)', atLeast(1))
  .option('--workers <n>', 'how many processes to use', atLeast(1), availableParallelism())
  .option('--keep-going', 'run every seed, even after one has failed')
  .parse()
  .opts()
const { seed: first = 1, seeds = options.seed === undefined ? 20 : 1, workers, keepGoing } = options

const totals: Counts = {}
const failed: number[] = []
let started = 0
let finished = 0

function record({ seed, counts, failure }: Outcome): void {
  for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count
  if (++finished % 100 === 0) console.log(`${finished} seeds, ${totals.commands} commands`)
  if (!failure) return
  failed.push(seed)
  console.log(`\nSeed ${seed} failed: ${failure}\nRepeat it with: npm run simulate -- --seed ${seed}`)
}

async function work(): Promise<void> {
  const worker = fork(new URL('./worker.ts', import.meta.url))
  let seed: number
  worker.on('exit', (code, signal) => {
    if (code !== 0) throw new Error(`The process that ran seed ${seed} ended with ${signal ?? code}`)
  })
  while (started < seeds && (keepGoing || failed.length === 0)) {
    seed = first + started++
    worker.send(seed)
    record((await once(worker, 'message'))[0])
  }
  worker.disconnect()
}

function print(heading: string, names: string[]): void {
  console.log(`\n${heading}`)
  for (const name of names) console.log(`${(totals[name] ?? 0).toLocaleString('en-US').padStart(12)}  ${name}`)
}

await Promise.all(Array.from({ length: Math.min(workers, seeds) }, work))

const others = Object.keys(totals).filter((name) => !FAULTS.includes(name))
print('Work', others.filter((name) => !name.startsWith('reply')).sort())
print('Replies to writes', others.filter((name) => name.startsWith('reply')).sort())
print('Faults', FAULTS)
const verdict = failed.length > 0 ? `these failed: ${failed.join(', ')}` : 'no violation'
console.log(
  `\n${finished} seeds from ${first}, ${totals.commands} commands, ${Math.round(process.uptime())} s: ${verdict}`,
)
process.exitCode = failed.length > 0 ? 1 : 0
