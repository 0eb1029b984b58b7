import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createClient } from '../../shared/client/index.js'
import { ROUTES } from '../../shared/contract/routes.js'
import { iam } from '../../shared/iam/index.js'
import { median, printTable } from './report.js'
import { creditOf, FAR, holdIn, times } from './requests.js'
import { smallAndLarge } from './tables.js'
import { monthEndVerbs, timeVerb } from './verb.js'
import { routeCases } from './wide-routes.js'

// Every route, event path, client call and verb, on a small table with small inputs and a large one with large inputs.

async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

async function timeRoutes(table, isLarge) {
  const token = await table.tokens.issue('bench', ['earmark/admin'])
  const cases = routeCases(table, createClient({ url: table.url, token }), isLarge)
  const signing = createClient({ url: table.url, auth: iam({ scopes: ['earmark/admin'] }) })
  cases['hold, the client signing with IAM'] = routeCases(table, signing, isLarge).hold
  assert.deepEqual(
    Object.keys(ROUTES).filter((name) => !cases[name]),
    [],
  )

  const viaHttp = async ([, method, target, body, key]) => {
    const headers = { authorization: `Bearer ${token}`, ...(key && { 'idempotency-key': key }) }
    const response = await fetch(table.url + target, { method, headers, body: body && JSON.stringify(body) })
    assert.ok(response.ok, (await response.json()).detail)
  }
  const viaClient = async ([call]) => assert.notEqual((await call()).ok, false)
  const results = {}
  for (const [name, prepare] of Object.entries(cases)) {
    const samples = { http: [], client: [] }
    for (let round = 0; round < 9; round++) {
      for (const [via, send] of [
        ['http', viaHttp],
        ['client', viaClient],
      ]) {
        const request = await prepare()
        samples[via].push(await timed(() => send(request)))
      }
    }
    results[name] = { http: median(samples.http), client: median(samples.client) }
  }
  return results
}

/** Milliseconds for each event, hold or order. */
async function timeEvents({ cloud, batch, send, clock }, count) {
  const each = async (work) => (await timed(work)) / count
  const open = async (more) => {
    const holds = times(count, () => holdIn('subject', more))
    for (let at = 0; at < count; at += 100) await batch(holds.slice(at, at + 100))
    return holds
  }
  await cloud.deliver()
  const holds = await open()
  const results = { 'stream to bus, an entry': await each(cloud.deliver) }
  for (const { ref } of holds)
    cloud.bus.put({ source: 'shop', detailType: 'sent', detail: { wallet: 'subject', id: ref } })
  results['your event to its settle'] = await each(cloud.deliver)
  for (const order of times(count, () => randomUUID())) {
    await send('PUT', `/v1/orders/${order}`, { customer: 'subject', ledger: 'usd', total: '1', shipBy: FAR })
    for (const step of ['approve', 'ship']) await send('POST', `/v1/orders/${order}/${step}`)
  }
  results['shipped order to its settle'] = await each(cloud.deliver)
  for (const order of times(count, () => randomUUID())) {
    await send('PUT', `/v1/orders/${order}`, {
      customer: 'subject',
      ledger: 'usd',
      total: '9',
      shipBy: FAR,
      approve: true,
    })
    await send('PUT', `/v1/orders/${order}/shipments/p`, { total: '4', payees: [{ wallet: 'seller' }] })
  }
  results['parcel to its payee'] = await each(cloud.deliver)
  // Other benchmarks write to this wallet by the real clock, and its time never goes back.
  clock.set(Math.max(clock.now(), Date.now()))
  await open({ expiresIn: 1 })
  clock.set(clock.now() + 1000)
  results['sweep, a lapsed hold'] = await each(async () => assert.equal((await cloud.sweep()).due, count))
  const expiresAt = new Date(clock.now() + 1).toISOString()
  const grants = times(count, () => creditOf(randomUUID(), { expiresAt }))
  for (let at = 0; at < count; at += 100) await batch(grants.slice(at, at + 100))
  clock.set(clock.now() + 1)
  results['sweep, expired credit'] = await each(async () => assert.equal((await cloud.sweep()).due, count))
  return results
}

/** The built command line, as users run it. */
async function timeVerbs({ url, clock }) {
  const today = new Date(clock.now()).toISOString().slice(0, 10)
  const verbs = [
    ['token'],
    ['explain', 'usd', 'subject'],
    ['audit'],
    ['trial-balance', '--through', today],
    ['trial-balance', '--from', today, '--through', today],
    ['balances', '--through', today],
    ['export'],
    ['export', '--wallet', 'metered', '--ledger', 'usd'],
    ['statement', 'usd', 'metered'],
    ['statement', 'usd', 'metered', '--format', 'csv'],
    ['close', '--ledger', 'stock', '--through', '2020-01-01'],
    ['find', 'run-1'],
    ['dead-letters'],
    ['redrive'],
    [
      'republish',
      '--since',
      new Date(clock.now() - 200).toISOString(),
      '--until',
      new Date(clock.now() - 1).toISOString(),
    ],
  ]
  const results = {}
  for (const verb of verbs) {
    const name = verb.filter((word, at) => at === 0 || ['--wallet', '--from', '--format'].includes(word)).join(' ')
    results[name] = await timeVerb(url, verb)
  }
  const folder = mkdtempSync(join(tmpdir(), 'earmark-bench-'))
  const onCopy = {
    'sql, of orders, making a kept copy': [['sql', 'SELECT status, count(*) FROM orders GROUP BY status']],
    ...monthEndVerbs(folder, today, today),
  }
  for (const [name, [words, options]] of Object.entries(onCopy))
    results[name] = await timeVerb(url, [...words, '--books', join(folder, 'books')], options)
  rmSync(folder, { recursive: true })
  return results
}

/** `--only` may name `events`, `verbs`, or `routes` for neither. */
export async function wide({ only }) {
  const { small, large } = await smallAndLarge()
  const both = async (part, time) =>
    only?.includes(part) === false ? [{}] : [await time(small, false), await time(large, true)]
  const verbs = await both('verbs', timeVerbs)
  const routes = [await timeRoutes(small, false), await timeRoutes(large, true)]
  const events = await both('events', (table, isLarge) => timeEvents(table, isLarge ? 2000 : 10))

  const unit = routes[0].hold.http
  const rows = (results, toRow) =>
    Object.keys(results[0]).map((name) => ({ ...toRow(name, ...results.map((each) => each[name])) }))
  const row = (What, a, b, more) => ({
    What,
    Small: a / unit,
    Large: b / unit,
    'Client / HTTP, large': '',
    'Peak MB, large': '',
    ...more,
  })
  printTable(`Every interface on the local runtime, in multiples of one small hold over HTTP (${unit.toFixed(1)} ms)`, [
    ...rows(routes, (name, a, b) => row(name, a.http, b.http, { 'Client / HTTP, large': b.client / b.http })),
    ...rows(events, row),
    ...rows(verbs, (name, a, b) => row(`earmark ${name}`, a.ms, b.ms, { 'Peak MB, large': b.mb })),
  ])
}
