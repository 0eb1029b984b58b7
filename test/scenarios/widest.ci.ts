import { describe, expect } from 'vitest'
import { at, DAY, invalid, ok, outcome, scenario, times } from '../support/index.js'
import { Tap } from '../support/tap.js'
import { BIG, each, LEDGERS, lapsing, long, MOST, NOTES, walletsOf } from '../support/widest.js'

// The engine refuses a transaction of more than 100 items or 4 MB, as DynamoDB does.

const tap = new Tap()
const options = {
  wrap: tap.wrap,
  config: { ledgers: Object.fromEntries(LEDGERS.map((name) => [name, { unit: 'unit', exponent: 0 }])) },
}

/** The size of the one commit that wrote all these items, found by the start of their keys. */
function commitOf(...prefixes: string[]): number {
  const has = (items: (typeof tap.commits)[number], prefix: string) =>
    items.some(({ Put }) => Put?.Item.pk.S.startsWith(prefix))
  return tap.commits.findLast((items) => prefixes.every((prefix) => has(items, prefix)))?.length ?? Number.NaN
}

describe('the widest commits, with the longest ids and amounts, lapsed holds and owed funds', () => {
  for (const [step, funds] of [
    ['ship', 'settled'],
    ['cancel', 'released'],
  ] as const) {
    scenario(
      `an order of 16 lines is approved and ${funds} in one transaction each`,
      async (earmark) => {
        const wallets = walletsOf(earmark, 16)
        await earmark.runAll([...each(wallets, 'credit', { amount: MOST }), ...lapsing(wallets, 1)])
        await earmark.clock(1)
        const order = earmark.order(long('o'))
        const [first, ...reserve] = wallets.map(({ ledger, id }) => ({ ledger, wallet: id, amount: BIG }))
        const body = { customer: first.wallet, ledger: first.ledger, total: BIG, ...NOTES }
        await invalid(order.place({ ...body, reserve: [...reserve, { ...first, wallet: 'more' }] }), 'reserve', /15/)
        await ok(order.place({ ...body, reserve }))
        await ok(order.approve(NOTES))
        const everything = ['order#', ...LEDGERS.map((ledger) => `hold#${ledger}`)]
        expect(commitOf(...everything)).toBeGreaterThanOrEqual(49)

        await earmark.runAll([...lapsing(wallets, 2), ...each(wallets, 'charge', { amount: MOST })])
        await earmark.clock(2)
        await ok(order[step](NOTES))
        tap.commits = []
        await earmark.deliver()
        expect((await order.read()).funds).toBe(funds)
        expect(commitOf(...everything)).toBeGreaterThanOrEqual(step === 'ship' ? 49 : 65)
        for (const wallet of wallets)
          expect(await wallet.read()).toMatchObject({ balance: '0', held: '0', owed: step === 'ship' ? BIG : '0' })
      },
      options,
    )
  }

  const backdated = { bookedOn: '2030-03-14' }
  const ref = long('h')
  for (const [op, fields] of [
    ['adjust', { ref, amount: '1', expiresAt: at(2 * DAY) }],
    ['capture', { ref, amount: '1', final: true, ...backdated }],
    ['transfer', { to: long('to'), amount: BIG, ...backdated }],
  ] as const) {
    scenario(
      `an atomic batch of 12 times ${op}, each followed by a collection`,
      async (earmark) => {
        const wallets = walletsOf(earmark, 12)
        const debtors = op === 'transfer' ? walletsOf(earmark, 12, 'to') : wallets
        await earmark.runAll([
          ...each([...new Set([...wallets, ...debtors])], 'credit', { amount: MOST }),
          ...each(debtors, 'hold', { ref, amount: BIG, expiresAt: at(DAY) }),
          ...lapsing(debtors, 1),
          ...each(debtors, 'charge', { amount: MOST }),
        ])
        await earmark.clock(1)
        const commands = each(wallets, op, { ...fields, ...NOTES })
        await invalid(earmark.batch([...commands, { ...commands[0], key: 'more' }], true), 'commands', /12/)

        const first = await earmark.batch(commands, true)
        expect((await ok(first)).results.map(outcome)).toEqual(times(12, () => '200'))
        expect(commitOf(...wallets.map(({ ledger }) => `key#${ledger}`))).toBeGreaterThanOrEqual(60)
        for (const debtor of debtors) expect((await debtor.read()).owed).toBe(op === 'transfer' ? '0' : '1')
        expect((await earmark.batch(commands, true)).text).toBe(first.text)
      },
      options,
    )
  }
})
