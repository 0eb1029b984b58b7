import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { createRecipe } from './recipe.js'
import { percentile, printTable } from './report.js'
import { creditOf, FAR, holdIn, queueEvent, times, walletPath } from './requests.js'
import { createRig } from './rig.js'

const SECONDS = 30

/** Each instance sends its next request as soon as the last is answered. `next` gives the request to time. */
async function load(rig, instances, next, seconds = SECONDS) {
  const latencies = []
  const tally = { inTime: 0, done: 0, unknown: 0 }
  const { writeUnits } = await rig.measure(() => {
    const end = rig.time.elapsed + seconds * 1000
    const instance = async () => {
      while (rig.time.elapsed < end) {
        const request = await next()
        const start = rig.time.elapsed
        const statuses = await request()
        latencies.push(rig.time.elapsed - start)
        for (const status of statuses) {
          assert.ok([200, 201, 503].includes(status), `A wrong answer: ${status}`)
          tally[status === 503 ? 'unknown' : 'done']++
          if (status !== 503 && rig.time.elapsed <= end) tally.inTime++
        }
      }
    }
    return Promise.all(times(instances, instance))
  })
  const { inTime, done, unknown } = tally
  return {
    done,
    rate: inTime / seconds,
    p99: percentile(latencies, 0.99),
    units: writeUnits / done,
    unknown: (100 * unknown) / (done + unknown),
  }
}

const statusOf = (send) => async () => [(await send()).status]

async function earmarkSingles(kind, instances) {
  const rig = await createRig()
  await rig.setup.batch([creditOf('busy', { ledger: 'stock' })])
  const hold = () =>
    statusOf(() => rig.send('PUT', `${walletPath('busy', 'stock')}/holds/${randomUUID()}`, { amount: '1' }))
  const approval = async () => {
    const [id, customer] = times(2, () => randomUUID())
    await rig.setup.batch([creditOf(customer)])
    const reserve = [{ ledger: 'stock', wallet: 'busy', amount: '1' }]
    await rig.setup.ok('PUT', `/v1/orders/${id}`, { customer, ledger: 'usd', total: '3000', shipBy: FAR, reserve })
    return statusOf(() => rig.send('POST', `/v1/orders/${id}/approve`))
  }
  const result = await load(rig, instances, kind === 'holds' ? hold : approval)
  assert.equal((await rig.setup.ok('GET', walletPath('busy', 'stock'))).held, `${result.done}`)
  return result
}

async function recipeSingles(kind, instances) {
  const rig = await createRig()
  const recipe = await createRecipe(rig)
  await recipe.fund('busy')
  const hold = () =>
    statusOf(() => recipe.command({ op: 'hold', wallet: 'busy', ref: randomUUID(), amount: 1, key: randomUUID() }))
  const approval = async () => {
    const [id, customer] = times(2, () => randomUUID())
    await recipe.fund(customer)
    await recipe.place(id, [
      { wallet: customer, amount: 3000 },
      { wallet: 'busy', amount: 1 },
    ])
    return statusOf(() => recipe.approve({ id, key: id }))
  }
  const result = await load(rig, instances, kind === 'holds' ? hold : approval)
  assert.equal(recipe.heldIn('busy'), result.done)
  return result
}

async function inBulk(way, instances, size = 100) {
  const rig = await createRig()
  await rig.setup.batch([creditOf('busy')])
  const holds = () => times(size, () => holdIn('busy'))
  const batch = () => async () =>
    (await rig.send('POST', '/v1/batch', { commands: holds() })).body.results.map(({ status }) => status)
  const queue = (receiver, ids) => async () => {
    const { batchItemFailures } = await rig.receive(
      queueEvent(
        receiver,
        ids.map((id) => ({ wallet: 'busy', id })),
      ),
    )
    return ids.map((_, at) => (at < batchItemFailures.length ? 503 : 200))
  }
  const charges = () =>
    queue(
      'Used',
      times(size, () => randomUUID()),
    )
  if (way !== 'settles') return load(rig, instances, way === 'holds' ? batch : charges, 15)

  const open = times(10_000, () => holdIn('busy'))
  await rig.setup.batch(open)
  return load(
    rig,
    instances,
    () =>
      queue(
        'Sent',
        open.splice(0, size).map(({ ref }) => ref),
      ),
    15,
  )
}

/** One wallet that everyone wants. */
export async function busy() {
  const singles = []
  for (const kind of ['holds', 'approvals']) {
    for (const instances of [8, 32, 128]) {
      const [ours, theirs] = [await earmarkSingles(kind, instances), await recipeSingles(kind, instances)]
      singles.push({
        Calls: kind,
        Instances: instances,
        'A second': ours.rate,
        "Recipe's": theirs.rate,
        'p99 ms': ours.p99,
        "Recipe's ": theirs.p99,
        'Units a success': ours.units,
        "Recipe's  ": theirs.units,
        '503 %': ours.unknown,
        "Recipe's   ": theirs.unknown,
      })
    }
  }
  printTable('Single calls on one busy wallet (modelled)', singles)

  const best = Math.max(...singles.map((row) => row["Recipe's"]))
  const bulk = []
  for (const way of ['holds', 'settles', 'charges']) {
    for (const [instances, size] of [
      [1, 100],
      [8, 100],
      [8, 10],
    ]) {
      const { rate, units, unknown } = await inBulk(way, instances, size)
      const Way = `${way}, through ${way === 'holds' ? '/v1/batch' : 'receivers'}`
      bulk.push({
        Way,
        'At a time': size,
        Instances: instances,
        'A second': rate,
        "Times the recipe's best": rate / best,
        'Units a success': units,
        '503 %': unknown,
      })
    }
  }
  printTable('One busy wallet, in bulk (modelled)', bulk)
}
