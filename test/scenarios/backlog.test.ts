import { describe, expect } from 'vitest'
import { LIMITS } from '../../shared/contract/limits.js'
import { holdKey } from '../../shared/store/format/keys.js'
import { MINUTE, ok, once, refused, scenario, times } from '../support/index.js'
import { tableOf } from '../support/table.js'

/** A wallet of `balance` seats, in which `count` carts of one have lapsed and are not yet recorded. */
async function withLapsed(earmark, count: number, balance = count) {
  const seats = await earmark.funded(`${balance}`, 'seats', 'stock')
  await earmark.runAll(times(count, (at) => seats.command('hold', { ref: `cart${at}`, amount: '1', expiresIn: 60 })))
  await earmark.clock(MINUTE)
  return seats
}

describe('when many holds have lapsed', () => {
  once('up to the limit, a reply has the figure that a read gives', async (earmark) => {
    const seats = await withLapsed(earmark, LIMITS.lapsedHolds)
    const { wallet, entry } = await ok(seats.hold('next', '1'))
    expect(wallet).toMatchObject({ available: `${LIMITS.lapsedHolds - 1}`, held: '1' })
    expect([wallet, entry.wallet]).toEqual([await seats.read(), await seats.read()])
  })

  const few = { mostLapsed: 30 }

  scenario(
    'one past it, a reply and its replay say that they count some, and a read is still exact',
    async (earmark) => {
      const seats = await withLapsed(earmark, 31, 40)
      const first = await seats.hold('next', '1', {}, 'k')
      expect(first.body.wallet).toMatchObject({ available: '8', heldIncludesLapsed: true })
      expect((await seats.hold('next', '1', {}, 'k')).text).toBe(first.text)
      expect(await seats.read()).toMatchObject({ available: '39' })
      expect((await seats.read()).heldIncludesLapsed).toBeUndefined()
    },
    few,
  )

  scenario(
    'past it, a command records as many as it needs, and none if they would not be enough',
    async (earmark) => {
      const seats = await withLapsed(earmark, 200, 210)
      await ok(seats.hold('kept', '10'))
      const { version } = await seats.read()
      // The first is more than the wallet has, and the second more than the lapsed holds would free.
      for (const amount of ['211', '201']) {
        await refused(seats.debit(amount), '422 INSUFFICIENT_FUNDS', { available: '0', heldIncludesLapsed: true })
      }
      expect(await seats.read()).toMatchObject({ version })

      const recorded = (await ok(seats.debit('50'))).wallet.version - version - 1
      expect([recorded >= 50, recorded < 70]).toEqual([true, true])
      expect((await ok(seats.debit('150'))).wallet).toMatchObject({ balance: '10', held: '10' })
    },
    few,
  )

  for (const [fault, damage] of [
    ['is not JSON', (table, key) => table.change(key, { data: '{' })],
    ['is empty', (table, key) => table.change(key, { data: '{}' })],
    ['is missing', (table, key) => table.remove(key)],
  ]) {
    scenario(`one that ${fault} doesn't stop the others' expiry, or the wallet's commands`, async (earmark) => {
      const seats = await withLapsed(earmark, 30)
      await damage(tableOf(earmark), holdKey({ ledger: 'stock', id: 'seats' }, 'cart0'))

      expect((await ok(seats.debit('29'))).wallet).toMatchObject({ balance: '1', held: '1', heldIncludesLapsed: true })
    })
  }
})
