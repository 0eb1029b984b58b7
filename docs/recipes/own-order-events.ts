// A team with its own order service: hold at checkout, and let the events that it already publishes do the rest.
import assert from 'node:assert/strict'
import { unwrap } from 'earmark/client'
import { startLocal } from 'earmark/local'

const hold = { ledger: 'usd', wallet: '$.detail.customerId', ref: '$.detail.orderId' }
const local = await startLocal({
  ledgers: { usd: { unit: 'USD', exponent: 2 } },
  // The construct takes the same setting.
  receivers: [
    { name: 'Shipped', pattern: { source: ['shop'], 'detail-type': ['Shipped'] }, command: { op: 'settle', ...hold } },
    { name: 'Dropped', pattern: { source: ['shop'], 'detail-type': ['Dropped'] }, command: { op: 'release', ...hold } },
  ],
})
const ada = local.client.wallet('usd', 'ada')
unwrap(await ada.credit({ amount: 5000n }, { key: 'payment-1' }))

async function announce(detailType: string, orderId: string) {
  await local.publish({ source: 'shop', detailType, detail: { customerId: 'ada', orderId } })
  await local.deliver()
}

// A hold can be refused, so it is a call. An event can come twice, and settles once.
unwrap(await ada.hold('order-1', { amount: 3000n }))
await announce('Shipped', 'order-1')
await announce('Shipped', 'order-1')
assert.equal((await ada.get()).balance, 2000n)

// An event that overtakes its hold is tried again.
await announce('Shipped', 'order-2')
unwrap(await ada.hold('order-2', { amount: 500n }))
await local.deliver()
assert.equal((await ada.getHold('order-2'))?.status, 'captured')

// What can't come true is published as `command.refused`: here, shipping an order whose money was freed.
unwrap(await ada.hold('order-3', { amount: 1000n }))
await announce('Dropped', 'order-3')
await announce('Shipped', 'order-3')
const refused = (await local.events()).find((event) => event.detailType === 'command.refused')
assert.equal(refused?.detail.receiver, 'Shipped')
assert.equal((await ada.get()).available, 1500n)

await local.stop()
