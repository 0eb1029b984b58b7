import { describe, expect } from 'vitest'
import { at, HOUR, invalid, MINUTE, ok, once, refused, scenario } from '../support/index.js'

const PERIOD = '/v1/ledgers/usd/period'

describe('periods', () => {
  once('bookedOn is today in UTC unless sent, and never later', async (earmark) => {
    const ada = earmark.wallet()
    await earmark.clock(12 * HOUR - 1)
    expect((await ok(ada.credit('9'))).entry.bookedOn).toBe('2030-03-15')
    await invalid(ada.credit('1', { bookedOn: '2030-03-16' }), 'bookedOn', /later than today/)
    for (const bookedOn of ['2030-02-29', '2030-3-1', '01/02/2030', at(0)]) {
      await invalid(ada.credit('1', { bookedOn }), 'bookedOn', /YYYY-MM-DD/)
    }
    await earmark.clock(12 * HOUR)
    expect((await ok(ada.credit('1'))).entry.bookedOn).toBe('2030-03-16')

    await ok(ada.transfer('bob', '1', { bookedOn: '2028-02-29' }))
    expect(await earmark.wallet('bob').entries()).toMatchObject([{ bookedOn: '2028-02-29', at: at(12 * HOUR) }])
  })

  once('a day can be closed 15 minutes after it ends, and never reopened', async (earmark) => {
    expect(await ok(earmark.get(PERIOD))).toEqual({ ledger: 'usd', closedThrough: null })
    await earmark.clock(12 * HOUR + 15 * MINUTE - 1)
    await refused(earmark.closePeriod('2030-03-15'), '422 PERIOD_INVALID')
    await ok(earmark.closePeriod('2030-03-14'))
    await earmark.clock(12 * HOUR + 15 * MINUTE)
    const period = await ok(earmark.put(PERIOD, { closedThrough: '2030-03-15', reason: 'audited' }), 200)
    expect(period).toMatchObject({ closedThrough: '2030-03-15', actor: 'tester', reason: 'audited' })

    await refused(earmark.closePeriod('2030-03-14'), '422 PERIOD_INVALID', { closedThrough: '2030-03-15' })
    expect([await ok(earmark.closePeriod('2030-03-15')), await ok(earmark.get(PERIOD))]).toEqual([period, period])
  })

  scenario('a posting into a closed day leaves nothing, the hold and the key included', async (earmark) => {
    const ada = await earmark.funded('1000')
    await ok(ada.hold('h', '100'))
    const before = await ok(ada.capture('h', '10'))
    await ok(earmark.closePeriod('2030-03-10'))
    const postings = (booked: { bookedOn: string }) => [
      () => ada.credit('1', booked, 'credit'),
      () => ada.debit('1', booked, 'debit'),
      () => ada.charge('1', booked, 'charge'),
      () => ada.transfer('bob', '1', booked, 'transfer'),
      () => ada.capture('h', '1', booked, 'capture'),
      () => ada.refund('h', '1', booked, 'refund'),
      () => ada.settle('h', booked, 'settle'),
    ]

    for (const post of postings({ bookedOn: '2030-03-10' })) {
      await refused(post(), '422 PERIOD_CLOSED', { bookedOn: '2030-03-10', closedThrough: '2030-03-10' })
    }
    expect(await ada.snapshot()).toMatchObject({ wallet: before.wallet, holds: [before.hold] })
    expect((await earmark.wallet('bob').read()).version).toBe(0)

    for (const post of postings({ bookedOn: '2030-03-11' }))
      expect((await ok(post())).entry.bookedOn).toBe('2030-03-11')
    await ok(earmark.wallet('ada', 'points').credit('1', { bookedOn: '2030-03-10' }))
  })
})
