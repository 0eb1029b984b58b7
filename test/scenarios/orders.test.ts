import { describe, expect } from 'vitest'
import { at, DAY, expectBooksToBalance, HOUR, invalid, ok, once, outcome, refused, scenario } from '../support/index.js'

const RESERVE = [
  { ledger: 'stock', wallet: 'lamp', amount: '2' },
  { ledger: 'points', wallet: 'ada', amount: '50' },
]

describe('orders', () => {
  once('one exists only once placed, and holds nothing yet', async (earmark) => {
    const order = earmark.order()
    const steps = [order.approve(), order.ship(), order.cancel(), order.extend({ shipBy: at(DAY) })]
    for (const reply of [...steps, earmark.get(order.path)]) await refused(reply, '404 ORDER_NOT_FOUND')

    const placed = await ok(order.place(), 201)
    expect(placed).toEqual({
      ...{ id: 'o1', customer: 'ada', ledger: 'usd', total: '3000', reserve: [], status: 'pending', funds: 'none' },
      ...{ approveBy: at(HOUR), shipBy: at(DAY), version: 1, actor: 'tester', updatedBy: 'tester' },
      ...{ createdAt: at(0), updatedAt: at(0) },
      lines: [{ ledger: 'usd', wallet: 'ada', amount: '3000', shipped: '0', refunded: '0' }],
    })
    expect(await order.read()).toEqual(placed)
    expect((await earmark.wallet().read()).version).toBe(0)
    expect((await ok(earmark.order('soon').place({ shipBy: at(5) }))).approveBy).toBe(at(5))
  })

  once('the body it was placed with is 200 at any later time, and another is a conflict', async (earmark) => {
    const order = earmark.order()
    await ok(order.place(), 201)
    await ok(order.extend({ shipBy: at(2 * DAY) }))
    await ok(order.cancel({ reason: 'changed her mind' }))
    await earmark.clock(9 * DAY)
    expect(await ok(order.place({ reserve: [], shipBy: '2030-03-16T07:00:00-05:00' }), 200)).toEqual(await order.read())
    for (const change of [
      { total: '1' },
      { customer: 'bob' },
      { reserve: RESERVE },
      { shipBy: at(2 * DAY) },
      { reason: 'x' },
    ]) {
      await refused(order.place(change), '409 ORDER_CONFLICT')
    }
  })

  once('a bad one is refused by name, and is not placed', async (earmark) => {
    const order = earmark.order()
    const [lamp] = RESERVE
    await invalid(order.place({ shipBy: undefined }), 'shipBy', /required/)
    await invalid(order.place({ approveBy: at(DAY + 1) }), 'approveBy')
    await invalid(order.place({ total: '0' }), 'total')
    await invalid(order.place({ total: '0', reserve: [] }), 'total')
    await invalid(order.place({ reserve: [lamp, lamp] }), 'reserve', /twice/)
    await invalid(order.place({ reserve: [{ ledger: 'usd', wallet: 'ada', amount: '1' }] }), 'reserve', /twice/)
    await invalid(order.place({ reserve: [{ ...lamp, amount: '0' }] }), 'reserve[0].amount')
    await invalid(order.place({ reserve: [{ ...lamp, qty: 1 }] }), 'reserve[0].qty')
    await refused(order.place({ ledger: 'eur' }), '404 LEDGER_NOT_FOUND')
    await refused(order.place({ reserve: [{ ...lamp, ledger: 'eur' }] }), '404 LEDGER_NOT_FOUND', { ledger: 'eur' })
    await refused(order.place({ shipBy: at(0) }), '422 DEADLINE_PASSED')
    await refused(order.place({ approveBy: at(0) }), '422 DEADLINE_PASSED')
    await ok(order.place({ approveBy: at(DAY) }), 201)
  })

  for (const [step, status, funds, balances] of [
    ['ship', 'shipped', 'settled', ['2000', '3', '0']],
    ['cancel', 'cancelled', 'released', ['5000', '5', '50']],
  ] as const) {
    scenario(`approval holds every line, and the event of ${step} ends them all`, async (earmark) => {
      const wallets = [
        await earmark.funded('5000'),
        await earmark.funded('5', 'lamp', 'stock'),
        await earmark.funded('50', 'ada', 'points'),
      ]
      const totals = (field: string) => Promise.all(wallets.map(async (wallet) => (await wallet.read())[field]))
      const order = await earmark.order().approved({ reserve: RESERVE })
      expect(await order.read()).toMatchObject({ status: 'approved', funds: 'held', version: 2, reserve: RESERVE })
      const hold = await wallets[1].readHold('o1')
      expect([hold.order, hold.amount, hold.expiresAt]).toEqual(['o1', '2', undefined])

      await earmark.clock(9)
      const ended = await ok(order[step]())
      expect(ended).toMatchObject({ status, funds: 'held', version: 3, updatedAt: at(9) })
      expect(ended.shippedAt).toBe(step === 'ship' ? at(9) : undefined)
      expect(await totals('held')).toEqual(['3000', '2', '50'])

      // What was promised is paid, whatever has happened to the wallet and the books.
      await ok(wallets[0].update({ frozen: true }))
      await ok(earmark.closePeriod('2030-03-14'))
      await earmark.deliver()
      expect(await order.read()).toMatchObject({ status, funds, version: 4, updatedBy: 'earmark' })
      expect([await totals('balance'), await totals('held')]).toEqual([balances, ['0', '0', '0']])
      await expectBooksToBalance(wallets[0])
    })
  }

  scenario('approval is all or nothing, and its refusal names the wallet', async (earmark) => {
    const [ada, lamp] = [await earmark.funded('5000'), await earmark.funded('5', 'lamp', 'stock')]
    const points = await earmark.funded('49', 'ada', 'points')
    const order = earmark.order()
    const placed = await ok(order.place({ reserve: RESERVE }))
    await refused(order.approve(), '422 INSUFFICIENT_FUNDS', {
      ledger: 'points',
      wallet: 'ada',
      available: '49',
      requested: '50',
    })
    expect([await order.read(), (await ada.read()).version, (await lamp.read()).version]).toEqual([placed, 1, 1])

    await ok(points.credit('1'))
    await ok(order.approve())
    await ok(earmark.order('o2').place())
    await refused(earmark.order('o2').approve(), '422 INSUFFICIENT_FUNDS', { ledger: 'usd', available: '2000' })
  })

  scenario('an order never adopts a ref that is in use, even one of the same amount', async (earmark) => {
    const ada = await earmark.funded('9000')
    await ok(ada.hold('active', '3000'))
    await ok(ada.release('voided'))
    for (const id of ['active', 'voided']) {
      await ok(earmark.order(id).place())
      await refused(earmark.order(id).approve(), '409 HOLD_CONFLICT', { ledger: 'usd', wallet: 'ada' })
      await ok(earmark.order(id).cancel())
    }
    await earmark.deliver()
    expect(await ada.read()).toMatchObject({ held: '3000', version: 3 })
  })

  scenario('with a total of "0" only the reserve lines are held', async (earmark) => {
    const lamp = await earmark.funded('5', 'lamp', 'stock')
    await ok((await earmark.order().approved({ total: '0', reserve: [RESERVE[0]] })).ship())
    await earmark.deliver()
    expect([(await lamp.read()).balance, (await earmark.wallet().read()).version]).toEqual(['3', 0])
  })

  once('every step, in every status', async (earmark) => {
    await earmark.funded('99000')
    const [SHIPPED, CANCELLED] = ['409 ORDER_SHIPPED', '409 ORDER_CANCELLED']
    const table = [
      [[], { approve: 'approved', ship: '409 ORDER_NOT_APPROVED', cancel: 'cancelled', extend: 'pending' }],
      [['approve'], { approve: 'same', ship: 'shipped', cancel: 'cancelled', extend: 'approved' }],
      [['approve', 'ship'], { approve: 'same', ship: 'same', cancel: SHIPPED, extend: SHIPPED }],
      [['approve', 'cancel'], { approve: CANCELLED, ship: CANCELLED, cancel: 'same', extend: CANCELLED }],
    ] as const
    for (const [history, expected] of table) {
      for (const step of ['approve', 'ship', 'cancel', 'extend'] as const) {
        const order = earmark.order([...history, step].join('-'))
        await ok(order.place())
        for (const earlier of history) await ok(order[earlier]())
        const reply = await order[step](step === 'extend' ? { shipBy: at(2 * DAY) } : {})
        const success = reply.body.version === history.length + 1 ? 'same' : reply.body.status
        expect(reply.status === 200 ? success : outcome(reply), order.id).toBe(expected[step])
      }
    }
    await earmark.deliver()
    expect(await earmark.wallet().read()).toMatchObject({ balance: '84000', held: '9000' })
  })

  scenario('its hold ends only through it, but can be refunded', async (earmark) => {
    const ada = await earmark.funded('3000')
    const order = await earmark.order().approved()
    const expectOwned = async () => {
      const direct = [
        ada.hold('o1', '3000'),
        ada.settle('o1'),
        ada.release('o1'),
        ada.capture('o1', '1'),
        ada.adjust('o1', { amount: '1' }),
      ]
      for (const reply of direct) await refused(reply, '409 HOLD_OWNED_BY_ORDER', { hold: { order: 'o1' } })
    }
    await expectOwned()
    await ok(order.ship())
    await earmark.deliver()
    await expectOwned()
    await ok(order.approve())
    expect((await ok(ada.refund('o1', '500'))).wallet).toMatchObject({ balance: '500', held: '0' })
  })

  once("a step's reason replaces the order's, and its metadata merges", async (earmark) => {
    const ada = await earmark.funded('3000')
    const order = earmark.order()
    await ok(order.place({ reason: 'web', metadata: { cart: '1', desk: 'a' } }))
    const approved = await ok(
      earmark
        .as('clerk', 'earmark/write')
        .order()
        .approve({ metadata: { desk: 'b' } }),
    )
    expect(approved).toMatchObject({
      actor: 'tester',
      updatedBy: 'clerk',
      reason: 'web',
      metadata: { cart: '1', desk: 'b' },
    })
    expect(await ok(order.approve({ reason: 'again' }))).toEqual(approved)
    expect((await ok(order.cancel({ reason: 'fraud' }))).reason).toBe('fraud')
    await earmark.deliver()
    expect((await ada.entries()).slice(1)).toMatchObject([
      { type: 'hold.placed', actor: 'clerk', metadata: { desk: 'b' } },
      { type: 'hold.released', actor: 'earmark', reason: 'fraud' },
    ])
  })
})
