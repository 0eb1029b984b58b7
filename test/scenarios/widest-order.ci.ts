import { describe, expect, vi } from 'vitest'
import { failure } from '../../infra/tools/local/engine.js'
import {
  at,
  capturesOf,
  DAY,
  type Earmark,
  expectCleanAudit,
  invalid,
  type Json,
  ok,
  once,
  storyOf,
  times,
  type WalletCalls,
} from '../support/index.js'
import { Tap } from '../support/tap.js'
import { BIG, each, LEDGERS, lapsing, long, MOST, NOTES, walletsOf } from '../support/widest.js'

const KB = 1024
const ACCOUNTS = times(50, (index) => `a${index}`.padEnd(64, 'x'))
/** A hundredth of a line. */
const SOME = BIG.slice(0, -2)

const tap = new Tap()
const options = {
  wrap: tap.wrap,
  // A spilled hold is one more item in each commit.
  inlineRoom: 0,
  config: {
    ledgers: Object.fromEntries(LEDGERS.map((name) => [name, { unit: 'unit', exponent: 0, accounts: ACCOUNTS }])),
  },
}

const lineOf = ({ ledger, id }: WalletCalls, amount: string) => ({ ledger, wallet: id, amount })
const inAll = ([, ...reserved]: WalletCalls[], amount: string) => ({
  total: amount,
  reserve: reserved.map((wallet) => lineOf(wallet, amount)),
  ...NOTES,
})

/** Approved, in wallets that owe, so that whatever is freed or refunded is followed by a collection. */
async function widestOrder(earmark: Earmark, lines: number, budgets?: object[]) {
  const wallets = walletsOf(earmark, lines)
  await earmark.runAll([...each(wallets, 'credit', { amount: MOST }), ...lapsing(wallets, 1)])
  await earmark.clock(1)
  const order = earmark.as(long('staff'), 'earmark/admin').order(long('o'))
  const basket = { customer: wallets[0].id, ledger: wallets[0].ledger, shipBy: at(9 * DAY), approve: true }
  await ok(order.place({ ...basket, ...inAll(wallets, BIG), budgets }))
  await earmark.runAll([...lapsing(wallets, DAY), ...each(wallets, 'charge', { amount: MOST })])
  return { wallets, order }
}

/** As JSON, which is more than AWS counts. */
const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value))
const largest = (values: unknown[]) => Math.max(...values.map(bytesOf))

/** Publishes every event, and holds all that was written and sent to the limits of DynamoDB and EventBridge. */
async function expectWithinLimits(earmark: Earmark): Promise<void> {
  const sent = vi.spyOn(earmark.runtime.cloud.bus, 'call')
  await earmark.deliver()
  const ofOrder = tap.commits.filter((items) => items.some(({ Put }) => Put?.Item.pk.S.startsWith('order#')))
  const calls = sent.mock.calls.map(([, request]: Json) => request.Entries)
  const sizeOf = (entries: Json[]) =>
    Buffer.byteLength(entries.map((entry) => entry.Source + entry.DetailType + entry.Detail).join(''))
  expect(Math.max(...ofOrder.map((items) => items.length))).toBeLessThanOrEqual(100)
  expect(largest(ofOrder)).toBeLessThan(4 * KB * KB)
  expect(largest(ofOrder.flat())).toBeLessThan(400 * KB)
  // A call has the same limit as each of its entries.
  expect(Math.max(...calls.map(sizeOf))).toBeLessThan(256 * KB)
  expect([ofOrder.length, calls.length]).not.toContain(0)
  await expectCleanAudit(earmark)
}

describe('the widest order', () => {
  once(
    'takes 16 lines, 50 payees, the longest notes and 50 parts of each kind, and no more',
    async (earmark) => {
      const { wallets, order } = await widestOrder(earmark, 16)
      const tenOf = (n: number) =>
        ACCOUNTS.slice(10 * (n % 5))
          .slice(0, 10)
          .map((account) => ({ account, percent: '9.9999' }))
      const payees = tenOf(0)
      // The order's item is as large whichever lines a part names, so only a few need to name them all.
      const part = (n: number) => (n === 0 || n === 49 ? inAll(wallets, SOME) : { total: SOME, ...NOTES })

      const fill = (n: number, length: number) =>
        order.extend({ shipBy: at(10 * DAY + n), metadata: { [n]: 'n'.repeat(length) } })
      for (let n = 0; n < 7; n++) await ok(fill(n, 1016))
      expect(bytesOf((await ok(fill(7, 0))).metadata)).toBe(8192)
      await invalid(fill(8, 0), 'metadata', /8192/)
      await invalid(order.shipment('more', { total: '1', reason: `${NOTES.reason}x` }), 'reason')
      await invalid(order.shipment('more', { total: '1', metadata: { note: `${NOTES.metadata.note}x` } }), 'metadata')
      await invalid(order.amend('more', { reserve: [{ ...lineOf(wallets[0], '1'), wallet: 'more' }] }), 'reserve', /17/)

      const lower = `${BigInt(BIG) - 1n}`
      for (let n = 0; n < 50; n++)
        await ok(order.amend(long(n), n === 0 ? inAll(wallets, lower) : { total: lower, ...NOTES }), 201)
      await invalid(order.amend('more', { total: BIG }), 'id', /50 amendments/)
      for (let n = 0; n < 49; n++) await ok(order.shipment(long(n), { ...part(n), payees: tenOf(n) }), 201)
      await ok(order.shipment(long(49), { ...part(49), payees }), 201)
      await invalid(order.shipment('more', { total: '1' }), 'id', /50 shipments/)
      await ok(order.shipment(long(0), { ...part(0), payees }), 200)
      await ok(order.ship({ ...NOTES, payees }))

      // A day late, so that each charge also checks its ledger's period. The first refund settles all 51.
      await earmark.clock(DAY)
      for (let n = 0; n < 50; n++) await ok(order.refund(long(n), part(n)), 201)
      await invalid(order.refund('more', { total: '1' }), 'id', /50 refunds/)

      await expectWithinLimits(earmark)
      const ended = await order.read()
      expect([ended.funds, ended.lines[0].shipped, ended.lines[0].refunded]).toEqual([
        'settled',
        lower,
        `${50n * BigInt(SOME)}`,
      ])
      expect(await order.history()).toHaveLength(2 + 8 + 4 * 50 + 2)
    },
    options,
  )

  once(
    'is charged and freed in one commit, a day after its final shipment',
    async (earmark) => {
      const { wallets, order } = await widestOrder(earmark, 16)
      await ok(order.shipment(long('last'), { ...inAll(wallets, SOME), final: true }))
      await earmark.clock(DAY)
      await expectWithinLimits(earmark)
      expect(await order.read()).toMatchObject({ funds: 'settled', version: 4 })
    },
    options,
  )

  once(
    'is charged and freed although its budgets make that too wide for one commit',
    async (earmark) => {
      const budgets = times(4, (index) => ({ id: long(index), per: 'ever', max: MOST }))
      const { wallets, order } = await widestOrder(earmark, 16, budgets)
      await ok(order.shipment(long('last'), { ...inAll(wallets, SOME), final: true }))
      await earmark.clock(DAY)
      await expectWithinLimits(earmark)
      expect(await order.read()).toMatchObject({ funds: 'settled' })
      expect(await earmark.budget(long(3), 'per=ever', LEDGERS[0])).toMatchObject({ spent: SOME, held: '0' })
    },
    options,
  )

  once(
    'pays 10 wallets from 6 lines, and a refund takes from as many waiting shares as fit',
    async (earmark) => {
      const { wallets, order } = await widestOrder(earmark, 6)
      const sellers = times(10, (index) => earmark.wallet(long(index), LEDGERS[0]))
      await earmark.runAll([
        ...each(sellers, 'credit', { amount: '99' }),
        ...lapsing(sellers, DAY),
        ...each(sellers, 'charge', { amount: BIG }),
      ])
      const payees = sellers.map(({ id }) => ({ wallet: id, amount: '10', availableAt: at(30 * DAY) }))
      for (let n = 0; n < 50; n++) {
        const amounts = n < 49 ? { total: '100' } : { ...inAll(wallets, '100'), final: true }
        await ok(order.shipment(long(n), { ...amounts, payees }), 201)
      }
      await earmark.clock(DAY)

      const takingFrom = (waits: number) => ({
        ...inAll(wallets, '1'),
        total: `${10 * waits}`,
        payees: sellers.map(({ id }, index) => ({ wallet: id, amount: `${10 * Math.ceil((waits - index) / 10)}` })),
      })
      await invalid(order.refund('r', takingFrom(20)), 'total', /in parts/)
      expect(await ok(order.refund('r', takingFrom(16)), 201)).toMatchObject({ funds: 'settled' })
      await expectWithinLimits(earmark)
    },
    options,
  )

  for (const [name, isCut] of [
    ['', false],
    [', when its function dies after the first', true],
  ] as const) {
    once(
      `is charged on its day in several commits when it pays 10 wallets from 16 lines, each line once${name}`,
      async (earmark) => {
        const { wallets, order } = await widestOrder(earmark, 16)
        const sellers = times(10, (index) => earmark.wallet(long(index), LEDGERS[0]))
        await earmark.runAll(each(sellers, 'charge', { amount: '5' }))
        const payees = sellers.map(({ id }) => ({ wallet: id, amount: '10', availableAt: at(30 * DAY) }))
        await ok(order.shipment('first', { ...inAll(wallets, '100'), payees }))
        await ok(order.shipment('last', { ...inAll(wallets, '100'), payees, final: true }))
        await earmark.clock(DAY)

        if (isCut) {
          const captures = (what) => JSON.stringify(what).includes('hold.captured')
          tap.onWrite = (request, store) =>
            captures(request) && captures(tap.commits)
              ? Promise.reject(failure('AccessDeniedException', 'Cut off'))
              : store()
          await earmark.sweep()
          tap.onWrite = undefined
          const taken = await Promise.all(wallets.map(async (wallet) => (await capturesOf(wallet)).length))
          expect([taken[0], taken[15], (await order.read()).version]).toEqual([1, 0, 4])
          await expectCleanAudit(earmark)
        }
        await expectWithinLimits(earmark)
        expect(await storyOf(order)).toBe('placed approved parcel_shipped shipped parcel_settled settled')
        for (const wallet of wallets) {
          expect(await capturesOf(wallet)).toMatchObject(times(2, () => ({ amount: '100', bookedOn: '2030-03-15' })))
          expect((await wallet.read()).held).toBe('0')
        }
        for (const seller of sellers) expect((await seller.read()).held).toBe('20')
      },
      options,
    )
  }
})
