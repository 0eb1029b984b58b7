import { describe, expect } from 'vitest'
import { at, DAY, HOUR, invalid, MINUTE, ok, once, refused, scenario } from '../support/index.js'

describe("orders' deadlines", () => {
  const OVERDUE = { status: 'cancelled', reason: 'overdue', updatedBy: 'earmark' }

  scenario('the sweeper cancels from approveBy while pending and from shipBy while approved', async (earmark) => {
    const ada = await earmark.funded('6000')
    const [pending, approved, shipped] = [
      earmark.order('p'),
      await earmark.order('a').approved(),
      await earmark.order('s').approved(),
    ]
    await ok(pending.place())
    await ok(shipped.ship())
    const statusesAt = async (ms: number) => {
      await earmark.clock(ms)
      await earmark.sweep()
      return `${(await pending.read()).status} ${(await approved.read()).status}`
    }
    expect(await statusesAt(HOUR - 1)).toBe('pending approved')
    expect(await statusesAt(HOUR)).toBe('cancelled approved')
    expect(await statusesAt(DAY - 1)).toBe('cancelled approved')
    expect(await statusesAt(DAY)).toBe('cancelled cancelled')

    await earmark.deliver()
    expect(await pending.read()).toMatchObject({ ...OVERDUE, funds: 'none' })
    expect(await approved.read()).toMatchObject({ ...OVERDUE, funds: 'released' })
    expect(await ada.read()).toMatchObject({ balance: '3000', held: '0' })
  })

  once('the next step cancels it first, if the sweeper has not', async (earmark) => {
    const ada = await earmark.funded('9000')
    const [ship, extend, cancel] = await Promise.all(['s', 'e', 'c'].map((id) => earmark.order(id).approved()))
    const approve = earmark.order()
    await ok(approve.place({ approveBy: at(DAY) }))
    await earmark.clock(DAY)
    expect((await ship.read()).status).toBe('approved')

    for (const reply of [approve.approve(), ship.ship(), extend.extend({ shipBy: at(2 * DAY) })])
      await refused(reply, '409 ORDER_CANCELLED')
    await ok(cancel.cancel({ reason: 'mine' }))
    for (const order of [approve, ship, extend, cancel]) expect(await order.read()).toMatchObject(OVERDUE)
    await earmark.deliver()
    expect(await ada.read()).toMatchObject({ balance: '9000', held: '0' })
  })

  once('extend moves them, and they stay in order and in the future', async (earmark) => {
    await earmark.funded('3000')
    const order = earmark.order()
    await ok(order.place())
    await invalid(order.extend({}), 'shipBy')
    await invalid(order.extend({ approveBy: at(DAY + 1) }), 'approveBy')
    await invalid(order.extend({ shipBy: at(HOUR - 1) }), 'approveBy')
    await refused(order.extend({ approveBy: at(0) }), '422 DEADLINE_PASSED')
    const extended = await ok(order.extend({ approveBy: at(2 * DAY), shipBy: at(3 * DAY) }))
    expect(await ok(order.extend({ shipBy: at(3 * DAY) }))).toEqual(extended)

    await earmark.clock(DAY)
    expect((await earmark.sweep()).due).toBe(0)
    await ok(order.approve())
    expect(await ok(order.extend({ shipBy: at(DAY + 1) }))).toMatchObject({
      approveBy: at(DAY + 1),
      shipBy: at(DAY + 1),
    })
    await earmark.clock(DAY + 1)
    await earmark.sweep()
    expect(await order.read()).toMatchObject(OVERDUE)
  })

  scenario('the sweeper finishes an order whose event has not come in 5 minutes', async (earmark) => {
    const ada = await earmark.funded('7000')
    await ok((await earmark.order('s').approved()).ship())
    await ok((await earmark.order('c').approved()).cancel())
    await earmark.clock(5 * MINUTE - 1)
    await earmark.sweep()
    expect((await ada.read()).held).toBe('6000')
    await earmark.clock(5 * MINUTE)
    await earmark.sweep()
    const wallet = await ada.read()
    expect(wallet).toMatchObject({ balance: '4000', held: '0' })

    await earmark.deliver()
    expect([await ada.read(), (await earmark.sweep()).due, await earmark.deadLetters()]).toEqual([wallet, 0, []])
  })
})
