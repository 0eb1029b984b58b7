import { describe, expect, vi } from 'vitest'
import { at, CONFIG, DAY, type Json, ok, once, scenario, times } from '../support/index.js'

describe('events out', () => {
  once(
    'each entry is published as itself, with wallet.created beside the first',
    async (earmark) => {
      const ada = earmark.wallet()
      await ok(ada.charge('5', {}, 'k'))
      await ok(ada.credit('20'))
      await ok(ada.hold('h', '5', { expiresIn: 1 }))
      await ok(ada.transfer('bob', '1'))
      // A replay, a repeat, a refusal and a period publish nothing.
      await Promise.all([
        ada.charge('5', {}, 'k'),
        ada.hold('h', '5', { expiresIn: 1 }),
        ada.debit('99'),
        earmark.closePeriod('2030-01-01'),
      ])
      await earmark.clock(1000)
      await earmark.sweep()

      const entries = [...(await ada.entries()), ...(await earmark.wallet('bob').entries())]
      const expected = entries.flatMap((entry) =>
        [...(entry.seq === 1 ? ['wallet.created'] : []), entry.type].map((detailType) => ({
          source: 'acme.funds',
          detailType,
          detail: { schemaVersion: 1, ...entry },
        })),
      )
      const events = await earmark.events()
      expect(events).toHaveLength(9)
      expect(events).toEqual(expect.arrayContaining(expected))
    },
    { config: { ...CONFIG, eventSource: 'acme.funds' } },
  )

  once('each change to an order is published with the order as it then stood', async (earmark) => {
    await earmark.funded('6000')
    const [a, b, c] = ['a', 'b', 'c'].map((id) => earmark.order(id))
    const states = [
      await ok(a.place()),
      await ok(a.extend({ shipBy: at(2 * DAY) })),
      await ok(a.approve()),
      await ok(a.ship()),
    ]
    await ok((await b.approved()).cancel())
    await ok(c.place())
    await ok(c.cancel())

    const events = (await earmark.events('order.')).sort((x, y) => x.detail.version - y.detail.version)
    const of = (id: string) => events.filter(({ detail }) => detail.id === id)
    expect(
      ['a', 'b', 'c'].map((id) =>
        of(id)
          .map(({ detailType }) => detailType.slice(6))
          .join(' '),
      ),
    ).toEqual(['placed extended approved shipped settled', 'placed approved cancelled released', 'placed cancelled'])
    expect(of('a').map(({ detail }) => detail)).toEqual(
      [...states, await a.read()].map((order) => ({ schemaVersion: 1, ...order })),
    )
  })

  scenario("a forged, early or repeated order event does nothing: the order's status decides", async (earmark) => {
    const ada = await earmark.funded('3000')
    const order = await earmark.order().approved()
    const forge = async () => {
      for (const type of ['order.shipped', 'order.cancelled']) {
        for (const id of ['o1', 'none', 7, undefined])
          await earmark.publish(type, { id, status: 'cancelled' }, { source: 'earmark' })
      }
      await earmark.deliver()
    }
    await forge()
    expect((await ada.read()).held).toBe('3000')
    await ok(order.ship())
    await forge()
    await forge()
    expect(await ada.types()).toEqual(['wallet.credited', 'hold.placed', 'hold.captured'])
    expect([await earmark.events('command.'), await earmark.deadLetters()]).toEqual([[], []])
  })

  once('entries that fail inside a 200 are sent again, and the others are not', async (earmark) => {
    const { bus } = earmark.runtime.cloud
    const accept = bus.call.bind(bus)
    const failures = new Map<string, number>()
    vi.spyOn(bus, 'call').mockImplementation(async (operation, request: Json) => {
      const Entries = []
      for (const entry of request.Entries) {
        const failed = failures.get(entry.Detail) ?? 0
        if (failed < JSON.parse(entry.Detail).seq % 3) {
          failures.set(entry.Detail, failed + 1)
          Entries.push({ ErrorCode: 'ThrottlingException', ErrorMessage: 'Rate exceeded' })
        } else Entries.push(((await accept(operation, { Entries: [entry] })) as Json).Entries[0])
      }
      return { FailedEntryCount: Entries.filter(({ ErrorCode }) => ErrorCode).length, Entries }
    })

    await earmark.runAll(times(25, (index) => earmark.wallet().command('credit', { key: `${index}`, amount: '1' })))
    const seqs = (await earmark.events('wallet.credited')).map(({ detail }) => detail.seq)
    expect(seqs.sort((a, b) => a - b)).toEqual(times(25, (index) => index + 1))
    expect(failures.size).toBe(17)
  })
})
