import { describe, expect } from 'vitest'
import { at, CONFIG, DAY, HOUR, invalid, MINUTE, ok, once, refused, scenario } from '../support/index.js'

const LAST_SECOND = 12 * HOUR - 1000
const LAMP = { reserve: [{ ledger: 'stock', wallet: 'lamp', amount: '1' }] }

async function approved(earmark, body?: object) {
  const [ada, lamp] = [await earmark.funded('5000'), await earmark.funded('9', 'lamp', 'stock')]
  return { ada, lamp, order: await earmark.order().approved({ ...LAMP, shipBy: at(9 * DAY), ...body }) }
}

const lastEntry = async (wallet) => (await wallet.entries()).at(-1)

describe("an order's settlement", () => {
  scenario('is booked on the day of shipping, with the notes of the order and of the shipping', async (earmark) => {
    const { ada, order } = await approved(earmark, { reason: 'web', metadata: { basket: 'b7' } })
    await earmark.clock(LAST_SECOND)
    await ok(order.ship({ reason: 'by air', metadata: { parcel: 'P1' } }))
    await earmark.clock(LAST_SECOND + 3000)
    await earmark.deliver()

    expect(await lastEntry(ada)).toMatchObject({
      type: 'hold.captured',
      at: '2030-03-16T00:00:02.000Z',
      bookedOn: '2030-03-15',
      reason: 'by air',
      metadata: { basket: 'b7', parcel: 'P1' },
    })
  })

  scenario('is booked today in a ledger that has closed the day of shipping', async (earmark) => {
    const { ada, lamp, order } = await approved(earmark)
    await ok(order.ship())
    await earmark.clock(12 * HOUR + 15 * MINUTE)
    await ok(earmark.closePeriod('2030-03-15'))
    await earmark.sweep()

    expect([(await lastEntry(ada)).bookedOn, (await lastEntry(lamp)).bookedOn]).toEqual(['2030-03-16', '2030-03-15'])
  })

  scenario('comes first when its hold is refunded straight after shipping, alone or in a batch', async (earmark) => {
    const { ada, lamp, order } = await approved(earmark)
    await refused(ada.refund('o1', '500'), '422 EXCEEDS_CAPTURED', { refundable: '0' })
    await ok(order.ship())
    await refused(ada.refund('o1', '3001'), '422 EXCEEDS_CAPTURED', { refundable: '3000' })
    expect(await order.read()).toMatchObject({ funds: 'settled' })

    await ok((await earmark.order('o2').approved({ ...LAMP, total: '1000' })).ship())
    const back = [ada, lamp].map((wallet) => wallet.command('refund', { ref: 'o2', amount: '1', key: 'back' }))
    await ok(earmark.batch(back, true))
    await earmark.deliver()
    expect([await ada.read(), await lamp.read()]).toMatchObject([
      { balance: '1001', held: '0' },
      { balance: '8', held: '0' },
    ])
  })
})

describe('a cancel', () => {
  once("with no reason doesn't take that of an earlier step", async (earmark) => {
    const { ada, order } = await approved(earmark, { reason: 'web' })
    expect((await ok(order.cancel())).reason).toBeUndefined()
    await earmark.deliver()
    expect([await lastEntry(ada), await order.read()].map(({ reason }) => reason)).toEqual([undefined, undefined])
  })

  once("by a customer can't pass for an overdue one", async (earmark) => {
    await approved(earmark)
    const own = earmark.as('ada', 'earmark/self').order()
    for (const reason of ['overdue', ' Overdue.', 'ｏｖｅｒｄｕｅ']) await invalid(own.cancel({ reason }), 'reason')
    await ok(own.cancel({ reason: 'The parcel is overdue' }))
  })
})

once("a frozen customer can't approve an order, even one with nothing to pay", async (earmark) => {
  await earmark.funded('9', 'lamp', 'stock')
  await ok(earmark.order().place({ ...LAMP, total: '0' }))
  await ok(earmark.wallet().update({ frozen: true }))
  await refused(earmark.order().approve(), '422 WALLET_FROZEN', { ledger: 'usd', wallet: 'ada' })
  expect(await earmark.wallet('lamp', 'stock').read()).toMatchObject({ held: '0' })

  await ok(earmark.wallet().update({ frozen: false }))
  await ok(earmark.order().approve())
})

const paidBy = (name: string) => ({
  name,
  pattern: { source: ['shop'], 'detail-type': [name] },
  command: { op: 'credit', ledger: 'usd', wallet: 'ada', key: '$.detail.id', amount: '$.detail.amount' },
})

once(
  "a key that another receiver used is a conflict, and the API's or the receiver's own is a repeat",
  async (earmark) => {
    await ok(earmark.wallet().credit('7', {}, 'by-api'))
    const events = [
      ['Card', '1001', '5000'],
      ['Card', '1001', '5000'],
      ['Bank', '1001', '5000'],
      ['Bank', 'by-api', '7'],
    ]
    for (const [type, id, amount] of events) {
      await earmark.publish(type, { id, amount })
      await earmark.deliver()
    }
    await ok(earmark.wallet().credit('5000', {}, '1001'))

    expect(await earmark.wallet().read()).toMatchObject({ balance: '5007' })
    expect(await earmark.deadLetters()).toMatchObject([
      { receiver: 'Bank', problem: { code: 'IDEMPOTENCY_CONFLICT', detail: expect.stringContaining('receiver:Card') } },
    ])
  },
  { config: { ...CONFIG, receivers: [paidBy('Card'), paidBy('Bank')] } },
)
