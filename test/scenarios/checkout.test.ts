import { describe, expect } from 'vitest'
import { audited, ok, once, openShop, refused, standingOf, stock, tally, times } from '../support/index.js'

describe('checkout in one call', () => {
  audited('places and approves, with an event for each', async (earmark) => {
    const { order, standing } = await openShop(earmark)
    expect(await order.read()).toMatchObject({ status: 'approved', funds: 'held', version: 2 })
    expect(await standing()).toEqual(['5000/3000', '100/10', '100/10'])
    await ok(order.ship())
    const events = await earmark.events('order.')
    expect(
      events.map(({ detailType, detail }) => `${detailType} ${detail.version} ${detail.status} ${detail.funds}`),
    ).toEqual([
      'order.placed 1 pending none',
      'order.approved 2 approved held',
      'order.shipped 3 shipped held',
      'order.settled 4 shipped settled',
    ])
  })

  audited('stores nothing when it is refused, so it can be tried again', async (earmark) => {
    const ada = await earmark.funded('3000')
    const order = earmark.order()
    const body = { reserve: stock({ lamp: 1 }), approve: true }
    await refused(order.place(body), '422 INSUFFICIENT_FUNDS', { ledger: 'stock', wallet: 'lamp' })
    await refused(earmark.get(order.path), '404 ORDER_NOT_FOUND')
    expect([await ada.types(), await earmark.events('order.')]).toEqual([['wallet.credited'], []])

    await earmark.funded('1', 'lamp', 'stock')
    expect(tally(await Promise.all(times(5, () => order.place(body))))).toEqual({ 201: 1, 200: 4 })
    expect(await standingOf(ada)).toEqual(['3000/3000'])
  })

  once('is another body than placing alone, and its repeat revives nothing', async (earmark) => {
    const ada = await earmark.funded('3000')
    const [pending, order] = [earmark.order('pending'), earmark.order()]
    await ok(pending.place())
    await ok(pending.place({ approve: false }), 200)
    await refused(pending.place({ approve: true }), '409 ORDER_CONFLICT')
    await ok(order.place({ approve: true }))
    await ok(order.cancel())
    await earmark.deliver()
    expect(await ok(order.place({ approve: true }), 200)).toMatchObject({ status: 'cancelled' })
    expect(await standingOf(ada)).toEqual(['3000/0'])
  })

  once('is refused to a frozen customer, even with nothing to pay', async (earmark) => {
    await earmark.funded('1', 'lamp', 'stock')
    await ok(earmark.wallet().update({ frozen: true }))
    const body = { total: '0', reserve: stock({ lamp: 1 }), approve: true }
    await refused(earmark.order().place(body), '422 WALLET_FROZEN', { wallet: 'ada' })
  })
})
