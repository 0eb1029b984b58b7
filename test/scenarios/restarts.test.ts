import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { ConfigInput } from '../../shared/contract/config.js'
import { orderKey } from '../../shared/store/format/keys.js'
import { deploy } from '../support/deployment.js'
import { CONFIG, type Earmark, ok, once, outcome, refused, startEarmark, tally } from '../support/index.js'
import { tableOf } from '../support/table.js'

/** Writes under the usual configuration, then gives a runtime with the same data and these ledgers changed. */
async function redeployed(write: (earmark: Earmark) => Promise<unknown>, ledgers: ConfigInput['ledgers']) {
  const data = await mkdtemp(join(tmpdir(), 'earmark-'))
  onTestFinished(() => rm(data, { recursive: true }))
  const before = await startEarmark({ data })
  await write(before).finally(() => before.stop())

  const after = await startEarmark({ data, config: { ledgers: { ...CONFIG.ledgers, ...ledgers } } })
  onTestFinished(() => after.stop())
  return after
}

describe('a changed configuration', () => {
  test('a new ledger or attribute needs no backfill, and old replies replay as they were', async () => {
    let first = ''
    const attributes = { plan: { blank: 'basic' }, note: {}, region: { blank: 'eu' } }
    const earmark = await redeployed(
      async (old) => {
        first = (await old.wallet().credit('5', {}, 'k')).text
        await ok(old.wallet('bob').update({ attributes: { plan: 'pro' } }))
      },
      { usd: { unit: 'USD', exponent: 2, attributes }, seats: { unit: 'seat', exponent: 0 } },
    )

    expect((await earmark.wallet('bob').read()).attributes).toEqual({ plan: 'pro', region: 'eu' })
    expect((await ok(earmark.wallet().credit('1'))).wallet.attributes.region).toBe('eu')
    expect((await earmark.wallet().credit('5', {}, 'k')).text).toBe(first)
    await earmark.funded('1', 'hall', 'seats')
  })

  const THOUSANDTHS = { usd: { unit: 'USD', exponent: 3 } }

  test.each([
    ['a credit', (old) => old.funded('500')],
    ['a pending order', (old) => ok(old.order().place())],
  ])("a ledger's unit is fixed by %s, and the runtime doesn't start under another", async (_, write) => {
    await expect(redeployed(write, THOUSANDTHS)).rejects.toThrow(/ledger usd .*USD\/2.*USD\/3/)
  })

  test('a refusal fixes nothing', async () => {
    const earmark = await redeployed((old) => refused(old.wallet().debit('1'), '422 INSUFFICIENT_FUNDS'), THOUSANDTHS)
    expect(await (await earmark.funded('1')).read()).toMatchObject({ balance: '1' })
  })

  once('deployed under another exponent, a ledger is an error and the others go on', async (earmark) => {
    await earmark.funded('500')
    const { admin } = deploy(earmark.runtime, { ...CONFIG.ledgers, ...THOUSANDTHS })
    const ada = admin.wallet()
    const reads = [ada.path, `${ada.path}/entries`, '/v1/ledgers/usd/wallets'].map(admin.get)
    for (const reply of [...reads, ada.debit('1'), admin.wallet('new').credit('1')]) {
      expect((await refused(reply, '500 INTERNAL_ERROR')).detail).toMatch(/USD\/2.*USD\/3/)
    }
    const credits = [admin.wallet('new'), admin.wallet('ada', 'points')].map((wallet) =>
      wallet.command('credit', { key: 'k', amount: '1' }),
    )
    expect((await ok(admin.batch(credits))).results.map(outcome)).toEqual(['500 INTERNAL_ERROR', '200'])
    expect(await earmark.list('/v1/ledgers/usd/wallets')).toMatchObject([{ id: 'ada' }])
  })

  once('of two releases that race to write a ledger first under different units, one does', async (earmark) => {
    const rivals = [CONFIG.ledgers, THOUSANDTHS].map((ledgers) => deploy(earmark.runtime, ledgers).admin)
    const replies = await Promise.all(rivals.map((rival, at) => rival.wallet(`w${at}`).credit('1')))
    expect(tally(replies)).toEqual({ 200: 1, '500 INTERNAL_ERROR': 1 })
  })

  once('orders stay readable when a ledger that they name is removed', async (earmark) => {
    await earmark.funded('9000')
    await earmark.funded('9', 'lamp', 'stock')
    const basket = { reserve: [{ ledger: 'stock', wallet: 'lamp', amount: '1' }] }
    await ok((await earmark.order('done').approved(basket)).ship())
    await ok(earmark.order('open').place(basket))
    await earmark.deliver()

    const { admin, as } = deploy(earmark.runtime, { usd: CONFIG.ledgers.usd })
    expect(await admin.list('/v1/orders?customer=ada')).toMatchObject([
      { id: 'open' },
      { id: 'done', funds: 'settled' },
    ])
    await refused(as('bob', 'earmark/self').get('/v1/orders/done'), '404 ORDER_NOT_FOUND')
    await refused(admin.order('open').approve(), '404 LEDGER_NOT_FOUND', { ledger: 'stock' })
    await ok(admin.order('open').cancel())
    // It kept its unit, so it reads as before once the ledger is back.
    expect(await earmark.order('open').read()).toMatchObject({ status: 'cancelled', ...basket })
  })

  for (const [fault, attributes] of [
    ['another unit', { unit: 'EUR/2' }],
    ['a newer format', { format: 99 }],
    ['malformed data', { data: '{' }],
  ]) {
    once(`only those who may read an order learn that it has ${fault}`, async (earmark) => {
      await ok(earmark.order().place())
      await tableOf(earmark).change(orderKey('o1'), attributes)

      await refused(earmark.get('/v1/orders/o1'), '500 INTERNAL_ERROR')
      const bob = earmark.as('bob', 'earmark/self')
      for (const reply of [bob.get('/v1/orders/o1'), bob.order().approve(), bob.order().cancel()]) {
        await refused(reply, '404 ORDER_NOT_FOUND')
      }
      expect(await earmark.as('c', 'earmark/read:points').list('/v1/orders?customer=ada')).toEqual([])
    })
  }
})
