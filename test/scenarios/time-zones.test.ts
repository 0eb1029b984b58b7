import { describe, expect, test } from 'vitest'
import { parseConfig } from '../../shared/contract/config.js'
import { deploy } from '../support/deployment.js'
import { at, audited, DAY, type Earmark, invalid, ok, once, refused, START } from '../support/index.js'

const ledgerIn = (timeZone?: string) => ({ unit: 'USD', exponent: 2, timeZone })
const inZones = (usd?: string, stock?: string) => ({
  config: { ledgers: { usd: ledgerIn(usd), stock: ledgerIn(stock) } },
})
const jump = (earmark: Earmark, time: string) => earmark.clock(Date.parse(time) - START)

describe("a ledger's time zone", () => {
  for (const [timeZone, midnight, day] of [
    ['Europe/London', '2030-03-31T00:00:00Z', '2030-03-31'],
    ['Europe/London', '2030-03-31T23:00:00Z', '2030-04-01'],
    ['Europe/London', '2030-10-28T00:00:00Z', '2030-10-28'],
    ['America/Los_Angeles', '2030-07-01T07:00:00Z', '2030-07-01'],
    ['America/Los_Angeles', '2030-11-04T08:00:00Z', '2030-11-04'],
    ['Asia/Kathmandu', '2030-12-31T18:15:00Z', '2031-01-01'],
    // The clocks skip this midnight.
    ['America/Santiago', '2030-09-08T04:00:00Z', '2030-09-08'],
  ]) {
    const after = (ms: number) => new Date(Date.parse(midnight) + ms).toISOString()
    const dayBefore = new Date(Date.parse(day) - DAY).toISOString().slice(0, 10)
    once(
      `${day} starts at ${midnight} in ${timeZone}, for postings and for closing`,
      async (earmark) => {
        const ada = earmark.wallet()
        await jump(earmark, after(-1))
        expect((await ok(ada.credit('1'))).entry.bookedOn).toBe(dayBefore)
        await invalid(ada.credit('1', { bookedOn: day }), 'bookedOn', RegExp(`${dayBefore} \\(${timeZone}`))
        await jump(earmark, midnight)
        expect((await ok(ada.credit('1'))).entry.bookedOn).toBe(day)

        await jump(earmark, after(15 * 60_000 - 1))
        await refused(earmark.closePeriod(dayBefore), '422 PERIOD_INVALID')
        await ok(ada.credit('1', { bookedOn: dayBefore }))
        await jump(earmark, after(15 * 60_000))
        await ok(earmark.closePeriod(dayBefore))
        await refused(ada.credit('1', { bookedOn: dayBefore }), '422 PERIOD_CLOSED')
        await ok(ada.credit('1', { bookedOn: day }))
      },
      inZones(timeZone),
    )
  }

  audited(
    'a sale is booked on the day of shipping in each of its ledgers, and a write-off on the day there',
    async (earmark) => {
      const [ada, lamp] = [await earmark.funded('5000'), await earmark.funded('1', 'lamp', 'stock')]
      const bo = earmark.wallet('bo')
      await ok(bo.credit('5', { expiresAt: '2030-03-16T13:00:00Z' }))
      const reserve = [{ ledger: 'stock', wallet: 'lamp', amount: '1' }]
      const order = await earmark.order().approved({ reserve, shipBy: at(9 * DAY) })
      await jump(earmark, '2030-03-16T02:00:00Z')
      await ok(order.ship())
      await jump(earmark, '2030-03-16T13:00:00Z')
      await earmark.deliver()
      await earmark.sweep()

      const last = await Promise.all([ada, lamp, bo].map(async (wallet) => (await wallet.entries()).at(-1)))
      expect(last).toMatchObject([
        { type: 'hold.captured', bookedOn: '2030-03-16' },
        { type: 'hold.captured', bookedOn: '2030-03-15' },
        { type: 'wallet.expired', bookedOn: '2030-03-17' },
      ])
      expect(await earmark.list('/v1/ledgers')).toMatchObject([
        { timeZone: 'Pacific/Auckland' },
        { timeZone: 'America/Los_Angeles' },
      ])
    },
    inZones('Pacific/Auckland', 'America/Los_Angeles'),
  )

  for (const [first, then] of [
    [undefined, 'Asia/Tokyo'],
    ['Asia/Tokyo', undefined],
    ['Asia/Tokyo', 'Asia/Seoul'],
  ]) {
    once(
      `the first write fixes ${first ?? 'UTC'}, and nothing is written in ${then ?? 'UTC'}`,
      async (earmark) => {
        const ada = earmark.wallet()
        await ok(ada.credit('5', { expiresAt: at(1) }))
        await earmark.clock(DAY)
        const { admin, cloud } = deploy(earmark.runtime, inZones(then).config.ledgers)
        for (const reply of [
          admin.wallet('bo').credit('1'),
          admin.closePeriod('2030-03-01'),
          admin.order().place({ shipBy: at(9 * DAY) }),
        ])
          expect((await refused(reply, '500 INTERNAL_ERROR')).detail).toContain(`keeps its days in ${first ?? 'UTC'}`)
        await cloud.sweep()
        expect(await ada.types()).toEqual(['wallet.credited'])
      },
      inZones(first),
    )
  }

  once(
    'another name for the same zone is no change',
    async (earmark) => {
      await earmark.funded('1')
      await ok(deploy(earmark.runtime, inZones('Asia/Kolkata').config.ledgers).admin.wallet().credit('1'))
    },
    inZones('Asia/Calcutta'),
  )

  test.each(['BST', 'EST', '+01:00', 'London', 'Europe/Londres', ' Europe/London', '', 1])('%j is no zone', (name) => {
    expect(() => parseConfig(inZones(name).config)).toThrow(/ledgers\.usd\.timeZone must be/)
  })
})
