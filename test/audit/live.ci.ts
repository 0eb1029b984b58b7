import { afterEach, expect, test } from 'vitest'
import { entryKey, holdKey, receiptKey, walletKey } from '../../shared/store/format/keys.js'
import { kindOf, type LastingKind } from '../../shared/store/format/kinds.js'
import { at, type Earmark, HOUR, ok } from '../support/index.js'
import { fillWithEverything, type Rig, startRig } from './rig.js'

let rig: Rig
afterEach(() => rig.earmark.stop())

const usd = (id: string) => ({ ledger: 'usd', id })
const PEOPLE = ['p0', 'p1', 'p2', 'p3']

/** One write for each step, without end: transfers, holds through their whole life, orders and new wallets. */
async function* traffic(earmark: Earmark, tick: number) {
  for (let round = 0; ; round++) {
    const [one, other] = [earmark.wallet(PEOPLE[round % 4]), earmark.wallet(PEOPLE[(round + 1) % 4])]
    const [ref, earlier, order] = [`h${round}`, `h${round - 4}`, earmark.order(`o${round}`)]
    await earmark.clock(10_000 + round * tick)
    yield ok(one.transfer(other.id, '7'))
    yield ok(one.hold(ref, '100', { expiresAt: at(HOUR) }))
    yield ok(one.transfer(`new${round}`, '1'))
    yield ok(one.adjust(ref, { expiresAt: at(2 * HOUR) }))
    yield ok(one.capture(ref, '10'))
    yield order.approved({ customer: other.id, total: '5' })
    if (round >= 4) yield ok(one.settle(earlier))
    if (round >= 4) yield ok(one.refund(earlier, '1'))
    yield ok(round % 2 ? order.ship() : order.cancel())
    yield earmark.deliver()
  }
}

/** From here on, a write lands before each call that the auditor makes. */
async function startBusy({ inlineRoom, tick }: { inlineRoom?: number; tick: number }) {
  rig = await startRig({ inlineRoom })
  await fillWithEverything(rig.earmark)
  for (const id of PEOPLE) await rig.earmark.funded('1000000', id)
  const writes = traffic(rig.earmark, tick)
  for (let step = 0; step < 40; step++) await writes.next()

  const state = { writes: 0 }
  rig.scanPage = 40
  rig.tap.before = async () => {
    if (++state.writes <= 120) await writes.next()
  }
  return state
}

test.each([
  { name: 'holds inline, and time moving', tick: 10 },
  { name: 'holds spilled, and time standing still', inlineRoom: 0, tick: 0 },
])('raises no alarm with a write between any two of its reads: $name', async (options) => {
  const state = await startBusy(options)
  expect(await rig.findings()).toEqual([])
  expect(state.writes).toBeGreaterThan(40)
})

test('finds damage in wallets that are being written to', async () => {
  await startBusy({ tick: 10 })
  const p1 = usd('p1')
  await rig.edit(
    holdKey(p1, 'h1'),
    (data) => Object.assign(data, { ref: 'extra', expiresAt: undefined, status: 'released' }),
    holdKey(p1, 'extra'),
  )
  await rig.edit(entryKey(usd('p0'), 1), (data) => Object.assign(data, { amount: '1' }))
  await rig.remove(walletKey(usd('new0')))
  await rig.remove(entryKey(usd('new0'), 1))

  expect(await rig.findings()).toEqual([
    'CLEARING usd/p0 entry 4',
    'INDEX item hold#usd#p1 extra',
    'LEGS usd/p0 entry 1',
    'ORPHAN item hold#usd#p1 extra',
  ])
})

test('raises no alarm whichever items of a transaction are still to become visible', async () => {
  rig = await startRig({ inlineRoom: 0 })
  const { earmark, tap } = rig
  const kinds: LastingKind[] = ['wallet', 'entry', 'hold', 'open', 'key', 'order']
  await earmark.funded('100', 'bob')

  // Each subset of the kinds, and then each wallet's side of the transfer.
  const choices = Array.from(
    { length: 2 ** kinds.length },
    (_, bits) => (key: { pk: string; sk: string }) => Boolean(bits & (1 << kinds.indexOf(kindOf(key)))),
  )
  choices.push(
    ({ pk }) => pk.includes('#ada'),
    ({ pk }) => pk.includes('#cy'),
  )
  const ada = await earmark.funded('10000', 'ada')
  await ok(ada.hold('old', '10'))
  await ok(earmark.order('o1').place({ customer: 'bob', total: '5' }))
  const before = await rig.save()

  for (const lags of choices) {
    await before()
    tap.lagging.clear()
    tap.lags = lags
    const commands = [
      ada.command('transfer', { to: 'cy', amount: '7', key: 'a' }),
      ada.command('hold', { ref: 'new', amount: '5', key: 'b' }),
      ada.command('settle', { ref: 'old', key: 'c' }),
    ]
    await ok(earmark.batch(commands, true))
    await ok(earmark.order('o1').approve())
    expect(await rig.findings()).toEqual([])
  }
})

test('finds half of a transaction that stays so, as in a restored backup', async () => {
  rig = await startRig()
  const ada = await rig.earmark.funded('100')
  const before = rig.item(walletKey(usd('ada')))
  await ok(ada.transfer('bob', '30', {}, 'gift'))
  await rig.put(before)
  await rig.remove(entryKey(usd('ada'), 2))

  expect(await rig.findings()).toEqual([
    'CLEARING usd/bob entry 1',
    `ORPHAN item ${receiptKey(usd('ada'), 'gift').pk} -`,
  ])
})

test('reads a long history and many wallets in few calls, and follows a hold across the whole of it', async () => {
  rig = await startRig({ inlineRoom: 0 })
  const { earmark, tap } = rig
  const big = await earmark.funded('100000', 'big')
  await ok(big.hold('first', '10'))
  await ok(big.settle('first'))
  const refs = Array.from({ length: 520 }, (_, n) => `r${n}`)
  await earmark.runAll(refs.map((ref) => big.command('hold', { ref, amount: '2' })))
  await earmark.runAll(refs.slice(20).map((ref) => big.command('release', { ref })))
  await earmark.runAll(refs.slice(0, 200).map((id) => earmark.wallet(id).command('credit', { amount: '1', key: 'k' })))
  const stale = rig.item(holdKey(usd('big'), 'first'))
  tap.lags = (key) => kindOf(key) === 'hold'
  await ok(big.refund('first', '3'))

  tap.calls = 0
  const report = await rig.audit()
  expect([report.findings, report.ledgers[0]?.entries]).toEqual([[], 1224])
  expect(tap.calls).toBeLessThan(40)

  await rig.put(stale)
  expect(await rig.findings()).toContain('HOLD usd/big hold first')
})
