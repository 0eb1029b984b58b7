import { describe, expect } from 'vitest'
import { at, DAY, expectBooksToBalance, invalid, legsOf, ok, once, refused, scenario, times } from '../support/index.js'

describe('expiry', () => {
  scenario('every read shows it from its millisecond, and none records it', async (earmark) => {
    const ada = await earmark.funded('1000')
    await ok(ada.hold('h', '600', { expiresAt: at(5000) }))
    await ok(ada.hold('later', '10', { expiresAt: at(5001) }))
    await ok(ada.capture('h', '100'))
    const everyRead = async () => ({
      held: [
        (await ada.read()).held,
        (await ada.snapshot()).wallet.held,
        (await earmark.list('/v1/ledgers/usd/wallets'))[0].held,
      ],
      active: [await ada.holds(), (await ada.snapshot()).holds].map((holds) => holds.map(({ ref }) => ref).join()),
      status: [(await ada.readHold('h')).status, (await ada.holds('status=all'))[0].status],
    })

    await earmark.clock(4999)
    expect(await everyRead()).toEqual({
      held: ['510', '510', '510'],
      active: ['h,later', 'h,later'],
      status: ['active', 'active'],
    })
    await earmark.clock(5000)
    expect(await everyRead()).toEqual({
      held: ['10', '10', '10'],
      active: ['later', 'later'],
      status: ['expired', 'expired'],
    })
    expect(await ada.readHold('h')).toMatchObject({
      captured: '100',
      released: '500',
      remaining: '0',
      expiryRecorded: false,
    })
    expect(await ada.read()).toMatchObject({ available: '890', version: 4 })
    expect(await earmark.events('hold.expired')).toEqual([])
  })

  scenario('every decision follows the same millisecond', async (earmark) => {
    const ada = await earmark.funded('200')
    for (const ref of ['a', 'b'])
      expect((await ok(ada.hold(ref, '100', { expiresIn: 5 }))).hold.expiresAt).toBe(at(5000))
    await earmark.clock(4999)
    await refused(ada.debit('1'), '422 INSUFFICIENT_FUNDS')
    await ok(ada.settle('a'))
    await earmark.clock(5000)
    await ok(ada.debit('100'))
    await refused(ada.settle('b', { bookedOn: '2030-03-14' }), '409 HOLD_EXPIRED')
    expect((await ada.types()).slice(3)).toEqual(['hold.captured', 'hold.expired', 'wallet.debited'])
  })

  scenario('a deadline must be in the future, and a hold without one never expires', async (earmark) => {
    const ada = await earmark.funded('2')
    await refused(ada.hold('h', '1', { expiresAt: at(0) }), '422 DEADLINE_PASSED', { deadline: at(0), now: at(0) })
    await invalid(ada.hold('h', '1', { expiresAt: at(1), expiresIn: 1 }), 'expiresIn')
    await ok(ada.hold('h', '1', { expiresAt: at(1) }))
    await ok(ada.hold('forever', '1'))
    await refused(ada.adjust('forever', { expiresAt: at(0) }), '422 DEADLINE_PASSED')
    await earmark.clock(300 * 365 * DAY)
    await earmark.sweep()
    expect((await ada.holds()).map(({ ref }) => ref)).toEqual(['forever'])
  })

  scenario('the next command records it, even one that is refused, but a replay does not', async (earmark) => {
    const ada = earmark.wallet()
    await ok(ada.credit('100', {}, 'k'))
    await ok(ada.hold('h', '100', { expiresIn: 1 }))
    await earmark.clock(7000)
    await ok(ada.credit('100', {}, 'k'))
    expect((await ada.readHold('h')).expiryRecorded).toBe(false)

    await refused(ada.debit('101'), '422 INSUFFICIENT_FUNDS', { available: '100' })
    const hold = await ada.readHold('h')
    expect(hold).toMatchObject({ status: 'expired', expiryRecorded: true, released: '100', version: 2 })
    const entry = (await ada.entries()).at(-1)
    expect(entry).toMatchObject({ type: 'hold.expired', amount: '100', actor: 'earmark', at: at(7000), hold })
    expect(entry.legs).toBeUndefined()
  })

  scenario('the sweeper records it once, and not before its time', async (earmark) => {
    const wallets = [await earmark.funded('9'), await earmark.funded('9', 'bob', 'points')]
    for (const wallet of wallets) await ok(wallet.hold('h', '9', { expiresIn: 1 }))
    await earmark.clock(999)
    expect(await earmark.sweep()).toEqual({ due: 0, left: 0 })
    await earmark.clock(1000)
    expect([await earmark.sweep(), await earmark.sweep()]).toEqual([
      { due: 2, left: 0 },
      { due: 0, left: 0 },
    ])
    for (const wallet of wallets)
      expect(await wallet.types()).toEqual(['wallet.credited', 'hold.placed', 'hold.expired'])
  })

  scenario('an adjusted deadline counts in place of the old one', async (earmark) => {
    const ada = await earmark.funded('111')
    await ok(ada.hold('later', '100', { expiresIn: 1 }))
    await ok(ada.hold('sooner', '10', { expiresIn: 9 }))
    await ok(ada.hold('given', '1'))
    for (const [ref, ms] of [
      ['later', 8000],
      ['sooner', 500],
      ['given', 3000],
    ] as const) {
      await ok(ada.adjust(ref, { expiresAt: at(ms) }))
    }
    for (const [ms, held] of [
      [499, '111'],
      [500, '101'],
      [2999, '101'],
      [3000, '100'],
      [7999, '100'],
      [8000, '0'],
    ] as const) {
      await earmark.clock(ms)
      expect((await ada.read()).held).toBe(held)
      await earmark.sweep()
      await expectBooksToBalance(ada)
    }
  })

  scenario('after it, a capture with overage bills the whole amount', async (earmark) => {
    const ada = await earmark.funded('100')
    await ok(ada.hold('h', '80', { expiresIn: 1 }))
    await earmark.clock(1000)
    const { wallet, hold, entry } = await ok(ada.capture('h', '130', { overage: true, final: true }))
    expect(hold).toMatchObject({ status: 'expired', captured: '0', released: '80', overage: '130' })
    expect(wallet).toMatchObject({ balance: '0', held: '0', owed: '30' })
    expect(legsOf(entry)).toEqual(['debit wallet:ada 100', 'debit receivable 30', 'credit settlement 130'])
  })

  scenario('with 20 lapsed a command records them all, and with more those it needs', async (earmark) => {
    const [ada, bob] = [await earmark.funded('20'), await earmark.funded('90', 'bob')]
    const holds = (wallet: typeof ada, count: number) =>
      times(count, (index) => wallet.command('hold', { ref: `h${index}`, amount: '1', expiresIn: 1 }))
    await earmark.runAll([...holds(ada, 20), ...holds(bob, 90)])
    await earmark.clock(1000)
    expect((await ok(ada.credit('1'))).wallet).toMatchObject({ held: '0', version: 42 })

    await refused(bob.settle('h77'), '409 HOLD_EXPIRED', { hold: { expiryRecorded: true } })
    // Lapsed funds are free, so none of these may be owed or refused.
    expect((await ok(bob.charge('25'))).wallet).toMatchObject({ balance: '65', owed: '0' })
    await ok(bob.hold('new', '30'))
    await refused(bob.debit('36'), '422 INSUFFICIENT_FUNDS', { available: '35' })
    await expectBooksToBalance(bob)
  })

  once('two thousand that lapse together are all free at once, and each is recorded once', async (earmark) => {
    const seats = await earmark.funded('2001', 'seats', 'stock')
    const hold = (ref: string, ms: number) => seats.command('hold', { ref, amount: '1', expiresAt: at(ms) })
    await earmark.runAll(times(1000, (index) => hold(`a${index}`, 1000)))
    const { holds, truncated } = await seats.snapshot()
    expect([holds.length, truncated]).toEqual([1000, false])
    await earmark.runAll([hold('last', 1001)])
    const cut = await seats.snapshot()
    expect([cut.holds.length, cut.truncated, cut.wallet.held]).toEqual([1000, true, '1001'])
    await earmark.runAll(times(1000, (index) => hold(`b${index}`, 1000)))

    await earmark.clock(999)
    expect((await seats.read()).available).toBe('0')
    await earmark.clock(1000)
    expect(await seats.snapshot()).toMatchObject({ wallet: { held: '1', available: '2000' }, holds: [{ ref: 'last' }] })

    await ok(seats.hold('block', '700'), 201)
    for (let left = 1; left > 0; ) ({ left } = await earmark.sweep())
    const pages = await earmark.pages(`${seats.path}/entries?after=2002&limit=1000`)
    expect(pages.map((page) => page.length)).toEqual([1000, 1000, 1])
    const expired = pages.flat().filter(({ type }) => type === 'hold.expired')
    expect([expired.length, new Set(expired.map((entry) => entry.hold.ref)).size]).toEqual([2000, 2000])
    expect(await seats.read()).toMatchObject({ held: '701', version: 4003 })
  })
})
