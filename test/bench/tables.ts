import assert from 'node:assert/strict'
import { startRuntime } from '../../infra/tools/local/runtime.js'
import { apiEvent, CONFIG, command, creditOf, FAR, holdIn, times } from './requests.js'

const SIZES = {
  small: { holds: 100, wallets: 10, entriesEach: 10, orders: 10, captures: 10, parcels: 2 },
  large: { holds: 100_000, wallets: 2000, entriesEach: 50, orders: 1500, captures: 5000, parcels: 50 },
}

async function fill({ holds, wallets, entriesEach, orders, captures, parcels }) {
  let engine
  const wrap = (inner) => {
    engine = inner
    return inner
  }
  const runtime = await startRuntime({ config: CONFIG, manual: true, wrap })
  const send = async (...request) => {
    const { statusCode, body } = await runtime.cloud.api(apiEvent(...request))
    assert.ok(statusCode < 300 && !body.includes('"code"'), body.slice(0, 300))
  }
  const batch = (commands) => send('POST', '/v1/batch', { commands })

  await batch([creditOf('subject'), creditOf('subject', { ledger: 'stock' })])
  for (let at = 0; at < holds; at += 100) {
    // Time moves, so that `from` and `until` have something to find.
    runtime.clock.set(runtime.clock.now() + 10)
    await batch(times(100, () => holdIn('subject', { expiresAt: FAR })))
  }
  for (let at = 0; at < wallets; at++) {
    const debits = times(entriesEach - 1, (n) =>
      command('debit', `w${at}`, { amount: `${n + 1}`, key: `k${n}`, reference: `run-${n}` }),
    )
    await batch([creditOf(`w${at}`), ...debits])
  }
  for (let at = 0; at < orders; at++) {
    await send('PUT', `/v1/orders/o${at}`, {
      customer: 'subject',
      ledger: 'usd',
      total: '1',
      shipBy: FAR,
      approveBy: FAR,
      reference: 'cart',
    })
  }
  await batch([
    creditOf('metered'),
    command('hold', 'metered', { ref: 'job', amount: `${captures}`, reference: 'job' }),
  ])
  const capture = (key) => command('capture', 'metered', { ref: 'job', amount: '1', final: false, key })
  for (let at = 0; at < captures; at += 10) await batch(times(10, (n) => capture(`${at + n}`)))
  const order = { customer: 'metered', ledger: 'usd', total: '900', shipBy: FAR, approve: true, reference: 'sale' }
  await send('PUT', '/v1/orders/parcels', order)
  for (let at = 0; at < parcels; at++) {
    await send('PUT', `/v1/orders/parcels/shipments/${at}`, { total: '2' })
    await send('PUT', `/v1/orders/parcels/refunds/${at}`, { total: '1' })
  }
  // Nobody is waiting for the events of the filling.
  await runtime.cloud.database.readStream()
  return { ...runtime, engine, batch, send, holds }
}

let tables

/** Two local runtimes. In the large one, `subject` has 100,000 open holds and the table has about 200,000 entries. */
export function smallAndLarge() {
  tables ??= (async () => ({ small: await fill(SIZES.small), large: await fill(SIZES.large) }))()
  return tables
}
