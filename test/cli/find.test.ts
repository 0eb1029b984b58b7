import { afterAll, beforeAll, expect, test } from 'vitest'
import { type Earmark, ok, startEarmark } from '../support/index.js'
import { asJson, cli, fails, succeeds } from './run.js'

let earmark: Earmark
beforeAll(async () => {
  earmark = await startEarmark()
  await ok(earmark.wallet('ada').credit('5000', { reference: 'pay+1', reason: 'a\x9b2J' }))
  await earmark.funded('9', 'mug', 'stock')
  await earmark.clock(1000)
  await earmark.order('o1').approved({ reference: 'pay+1', reserve: [{ ledger: 'stock', wallet: 'mug', amount: '2' }] })
  await ok(earmark.wallet('bob').credit('1', { reference: 'pay+10' }))
})
afterAll(() => earmark.stop())

const find = (...args: string[]) => ['find', ...args, '--url', earmark.url]
const token = async (...scopes: string[]) => ['--token', await earmark.runtime.tokens.issue('ada', scopes)]

test('it lists the orders and entries of every ledger, each in its unit', async () => {
  expect(await succeeds(find(' pay+1\n'))).toBe(`\
1 order placed with pay+1:
  order  ledger  customer  status    total  unit  placed at                 reserves
  o1     usd     ada       approved  30.00  USD   2030-03-15T12:00:01.000Z  2 item of stock/mug

3 entries with pay+1:
  ledger  wallet  seq  type             amount  unit  booked on   made at                   ref  order
  usd     ada       1  wallet.credited   50.00  USD   2030-03-15  2030-03-15T12:00:00.000Z
  usd     ada       2  hold.placed       30.00  USD   2030-03-15  2030-03-15T12:00:01.000Z  o1   o1
  stock   mug       2  hold.placed           2  item  2030-03-15  2030-03-15T12:00:01.000Z  o1   o1
`)
})

test('in JSON they are as the API gives them, with their units', async () => {
  const out = await succeeds(find('pay+1', '--json'))
  const { ledgers, orders, entries } = JSON.parse(out)
  expect(ledgers).toEqual(['usd', 'points', 'stock'])
  expect(orders).toEqual([{ ...(await earmark.order('o1').read()), unit: 'USD', exponent: 2 }])
  expect(entries[0]).toEqual({ ...(await earmark.wallet('ada').entries())[0], unit: 'USD', exponent: 2 })
  expect(out).not.toContain('\x9b')
})

test('--ledger keeps its entries, and the orders that name it', async () => {
  expect(await asJson(find('pay+1', '--ledger', 'stock'))).toMatchObject({
    orders: [{ id: 'o1' }],
    entries: [{ unit: 'item' }],
  })
  expect(await asJson(find('pay+1', '--ledger', 'points'))).toMatchObject({ orders: [], entries: [] })
  await fails(find('pay+1', '--ledger', 'eur'), 2, 'Use one of: usd, points, stock.')
})

test('it searches only what the token may read', async () => {
  const narrow = await token('earmark/read:usd', 'earmark/self')
  expect(await asJson(find('pay+1', ...narrow))).toMatchObject({
    ledgers: ['usd'],
    orders: [],
    entries: [{ seq: 1 }, { seq: 2 }],
  })
  await fails(find('pay+1', '--ledger', 'points', ...narrow), 3, 'Pass another with --token')
  await fails(find('pay+1', ...(await token('earmark/self'))), 3, 'Pass another with --token')
})

test('it says when nothing has the reference, and when nothing could', async () => {
  expect(await cli(find('PAY+1'))).toEqual({
    code: 0,
    out: '',
    err: expect.stringMatching(/^No order or entry has the reference PAY\+1 in: usd, points, stock.\n.*index may lag/),
  })
  for (const text of ['pay 1', '', '#42', 'x'.repeat(129)])
    await fails(find(text), 2, 'A reference must be 1 to 128 of')
})
