// A shop that makes things to order: approve only if the money is there, and take it when the order ships.
import assert from 'node:assert/strict'
import { unwrap } from 'earmark/client'
import { startLocal } from 'earmark/local'

const local = await startLocal({ ledgers: { usd: { unit: 'USD', exponent: 2 } } })
await local.clock.set('2030-03-01T09:00:00Z')
const { orders } = local.client
const ada = local.client.wallet('usd', 'ada')
unwrap(await ada.credit({ amount: 5000n }, { key: 'payment-1' }))

/** Safe to call twice for one id: neither step does anything the second time. */
async function checkout(id: string, total: bigint) {
  unwrap(await orders.place(id, { customer: 'ada', ledger: 'usd', total, shipBy: '2030-03-15T00:00:00Z' }))
  return orders.approve(id)
}

assert.ok((await checkout('desk', 3000n)).ok)

// The desk's 30.00 is still Ada's, but it can't be promised twice.
const chair = await checkout('chair', 3000n)
assert.ok(!chair.ok)
assert.deepEqual([chair.code, chair.available], ['INSUFFICIENT_FUNDS', 2000n])

// Shipping writes the order alone. Its event settles the hold.
unwrap(await orders.ship('desk'))
await local.deliver()
assert.equal((await orders.get('desk'))?.funds, 'settled')
assert.equal((await ada.get()).balance, 2000n)

// An order that isn't shipped by its deadline is cancelled, and its money is freed.
assert.ok((await checkout('lamp', 1500n)).ok)
await local.clock.set('2030-03-15T00:00:00Z')
await local.sweep()
await local.deliver()
assert.equal((await orders.get('lamp'))?.reason, 'overdue')
assert.equal((await ada.get()).available, 2000n)

// A return is a refund of the order's hold, whose ref is the order's id.
const { wallet } = unwrap(await ada.refund('desk', { amount: 3000n }, { key: 'return-1' }))
assert.equal(wallet.balance, 5000n)

await local.stop()
