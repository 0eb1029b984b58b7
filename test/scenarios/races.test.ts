import { setTimeout } from 'node:timers/promises'
import { describe, expect } from 'vitest'
import { expectBooksToBalance, ok, once, scenario, tally, times } from '../support/index.js'
import { Tap } from '../support/tap.js'

const all = <T>(count: number, make: (index: number) => Promise<T>) => Promise.all(times(count, make))

const tap = new Tap()

describe('races', () => {
  once(
    '200 holds at once share commits when writes are slow, though the clock stands still',
    async (earmark) => {
      const ada = await earmark.funded('200')
      tap.onWrite = async (_, store) => {
        await setTimeout(20)
        return store()
      }
      expect(tally(await all(200, (index) => ada.hold(`h${index}`, '1')))).toEqual({ 201: 200 })
      expect(tap.commits.length).toBeLessThan(100)
      expect(await earmark.events()).toHaveLength(202)
      await expectBooksToBalance(ada)
    },
    { wrap: tap.wrap },
  )

  scenario('holds and debits never take more than there is', async (earmark) => {
    const ada = await earmark.funded('500')
    const counts = tally(await all(16, (index) => (index % 2 ? ada.hold(`h${index}`, '100') : ada.debit('100'))))
    expect([counts['422 INSUFFICIENT_FUNDS'], (counts[200] ?? 0) + (counts[201] ?? 0)]).toEqual([11, 5])
    expect((await ada.read()).available).toBe('0')
    await expectBooksToBalance(ada)
  })

  scenario('twins apply once, and none is told that funds are short', async (earmark) => {
    const ada = earmark.wallet()
    const credits = await all(8, () => ada.credit('100', {}, 'k'))
    expect(new Set(credits.map(({ text }) => text)).size).toBe(1)
    expect(credits.filter(({ headers }) => headers['idempotent-replayed'])).toHaveLength(7)
    expect(tally(await all(8, () => ada.hold('h', '100')))).toEqual({ 201: 1, 200: 7 })
    expect(tally(await all(8, () => ada.settle('h')))).toEqual({ 200: 8 })
    expect(await ada.types()).toEqual(['wallet.credited', 'hold.placed', 'hold.captured'])
  })

  scenario('of rival commands, one wins', async (earmark) => {
    const ada = await earmark.funded('1000')
    expect(tally(await all(5, (index) => ada.credit(`${index + 1}`, {}, 'k')))).toEqual({
      200: 1,
      '409 IDEMPOTENCY_CONFLICT': 4,
    })
    expect(tally(await all(5, (index) => ada.hold('h', `${index + 100}`)))).toEqual({ 201: 1, '409 HOLD_CONFLICT': 4 })
    expect(tally(await all(5, () => ada.capture('h', '10', { expectedVersion: 1 })))).toEqual({
      200: 1,
      '409 VERSION_CONFLICT': 4,
    })
    expect(tally(await all(5, () => ada.refund('h', '6')))).toEqual({ 200: 1, '422 EXCEEDS_CAPTURED': 4 })
    expect(tally(await Promise.all([ada.settle('h'), ada.release('h')]))).toEqual({ 200: 1, '409 HOLD_CLOSED': 1 })
    await all(4, (index) => Promise.all([ada.hold(`r${index}`, '1'), ada.release(`r${index}`)]))
    expect((await ada.read()).held).toBe('0')
    await expectBooksToBalance(ada)
  })

  once('transfers round a ring all land, and keep the sum', async (earmark) => {
    const wallets = await all(3, (index) => earmark.funded('100', `w${index}`))
    expect(tally(await all(12, (index) => wallets[index % 3].transfer(`w${(index + 1) % 3}`, '10')))).toEqual({
      200: 12,
    })
    for (const wallet of wallets) expect(await wallet.read()).toMatchObject({ balance: '100', version: 9 })
  })

  scenario('orders that race for the last items leave nothing half held', async (earmark) => {
    const [ada, lamp] = [await earmark.funded('30000'), await earmark.funded('3', 'lamp', 'stock')]
    const orders = times(8, (index) => earmark.order(`o${index}`))
    await all(8, (index) => ok(orders[index].place({ reserve: [{ ledger: 'stock', wallet: 'lamp', amount: '1' }] })))
    expect(tally(await all(8, (index) => orders[index].approve()))).toEqual({ 200: 3, '422 INSUFFICIENT_FUNDS': 5 })
    expect([(await ada.read()).held, (await lamp.read()).held]).toEqual(['9000', '3'])
  })

  scenario('an order that is shipped and cancelled at once is charged only if it shipped', async (earmark) => {
    const ada = await earmark.funded('18000')
    const orders = await all(6, (index) => earmark.order(`o${index}`).approved())
    const races = await all(6, (index) => {
      const steps = index % 2 ? (['ship', 'approve', 'cancel'] as const) : (['cancel', 'approve', 'ship'] as const)
      return Promise.all(steps.map((step) => orders[index][step]()))
    })
    for (const [first, , last] of races) expect([first.status, last.status].sort()).toEqual([200, 409])

    await earmark.clock(300_000)
    await Promise.all([earmark.deliver(), earmark.sweep()])
    const shipped = (await all(6, (index) => orders[index].read())).filter(({ status }) => status === 'shipped')
    expect(await ada.read()).toMatchObject({ balance: `${18_000 - 3000 * shipped.length}`, held: '0', version: 13 })
  })

  scenario('commands and the sweeper free a lapsed hold once, and every snapshot adds up', async (earmark) => {
    const ada = await earmark.funded('30')
    await earmark.runAll(times(30, (index) => ada.command('hold', { ref: `old${index}`, amount: '1', expiresIn: 1 })))
    await earmark.clock(1000)
    const writing = Promise.all([all(8, (index) => ada.hold(`new${index}`, '5')), earmark.sweep()])
    for (let reads = 0; reads < 5; reads++) {
      const { wallet, holds, truncated } = await ada.snapshot()
      expect([wallet.held, truncated]).toEqual([`${5 * holds.length}`, false])
    }
    expect(tally((await writing)[0])).toEqual({ 201: 6, '422 INSUFFICIENT_FUNDS': 2 })
    expect(await ada.read()).toMatchObject({ held: '30', version: 67 })
  })

  once('twin atomic batches apply once, and all get the same reply', async (earmark) => {
    const commands = ['a', 'b', 'c'].map((id) => earmark.wallet(id).command('credit', { key: 'k', amount: '1' }))
    const replies = await all(6, () => earmark.batch(commands, true))
    expect([tally(replies), new Set(replies.map(({ text }) => text)).size]).toEqual([{ 200: 6 }, 1])
    expect((await earmark.wallet('c').read()).balance).toBe('1')
  })
})
