// A card issuer: authorise, clear in parts, add a tip, and let forgotten authorisations lapse.
import assert from 'node:assert/strict'
import { unwrap } from 'earmark/client'
import { startLocal } from 'earmark/local'

const WEEK = 7 * 24 * 3600
const local = await startLocal({ ledgers: { usd: { unit: 'USD', exponent: 2 } } })
const card = local.client.wallet('usd', 'card-4242')
unwrap(await card.credit({ amount: 97600n }, { key: 'load-1' }))

// The network's authorisation id is the ref, so a message that comes twice holds once.
unwrap(await card.hold('auth-1', { amount: 30000n, expiresIn: WEEK }))

// A partial clearing lowers the balance and the hold together, so what is available doesn't move.
const first = unwrap(await card.capture('auth-1', { amount: 12000n, final: false }, { key: 'clearing-1' }))
assert.deepEqual([first.wallet.balance, first.wallet.held, first.wallet.available], [85600n, 18000n, 67600n])

// The last clearing frees what it doesn't take.
const last = unwrap(await card.capture('auth-1', { amount: 10000n, final: true }, { key: 'clearing-2' }))
assert.deepEqual([last.hold.captured, last.hold.released, last.wallet.available], [22000n, 8000n, 75600n])

// An incremental authorisation sets the new total. A tip above it is billed as overage.
unwrap(await card.hold('auth-2', { amount: 4000n, expiresIn: WEEK }))
unwrap(await card.adjust('auth-2', { amount: 5000n }, { key: 'increment-1' }))
const meal = unwrap(await card.capture('auth-2', { amount: 6000n, final: true, overage: true }, { key: 'clearing-3' }))
assert.deepEqual([meal.hold.captured, meal.hold.overage], [5000n, 1000n])

// A reversal that overtakes its authorisation voids the ref, so the late hold can't stick.
unwrap(await card.release('auth-3'))
const late = await card.hold('auth-3', { amount: 9000n, expiresIn: WEEK })
assert.equal(!late.ok && late.code, 'HOLD_CLOSED')

// An authorisation that is never cleared stops counting at its deadline, with no job to wait for.
unwrap(await card.hold('auth-4', { amount: 20000n, expiresIn: WEEK }))
await local.clock.advance(WEEK * 1000)
assert.equal((await card.get()).available, 69600n)

await local.stop()
