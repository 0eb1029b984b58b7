import { describe, expect } from 'vitest'
import { createClient } from '../../shared/client/index.js'
import { MOST_SKIPPED } from '../../shared/service/queries/page.js'
import { entryKey, orderKey, walletKey } from '../../shared/store/format/keys.js'
import { invalid, ok, once, refused, times } from '../support/index.js'
import { tableOf } from '../support/table.js'

const ADA = { ledger: 'usd', id: 'ada' }
const seqs = ({ data }) => data.map(({ seq }) => seq)

describe('a cursor', () => {
  once('keeps its filters when it is sent alone, and refuses others', async (earmark) => {
    const ada = await earmark.funded('9')
    for (const at of [1, 2]) await ok(ada.hold(`h${at}`, '1')).then(() => ok(ada.credit('1')))
    const path = `${ada.path}/entries`
    const { next } = await ok(earmark.get(`${path}?journal=true&limit=1`))

    expect(seqs(await ok(earmark.get(`${path}?cursor=${next}`)))).toEqual([3, 5])
    await invalid(earmark.get(`${path}?journal=false&cursor=${next}`), 'cursor')

    const newest = await ok(earmark.get(`${path}?order=desc&after=2&limit=1`))
    expect(seqs(await ok(earmark.get(`${path}?order=desc&cursor=${newest.next}`)))).toEqual([4, 3])
  })

  once('that descends from before a restore goes on with what is left, and ends', async (earmark) => {
    const [ada, table] = [await earmark.funded('1'), tableOf(earmark)]
    await ok(ada.credit('1'))
    const backup = await table.get(walletKey(ADA))
    await earmark.runAll(times(150, (at) => ada.command('credit', { amount: '1', key: `k${at}` })))
    const { next } = await ok(earmark.get(`${ada.path}/entries?order=desc&limit=1`))

    await table.put(backup)
    for (let seq = 3; seq <= 152; seq++) await table.remove(entryKey(ADA, seq))
    const page = await ok(earmark.get(`${ada.path}/entries?order=desc&cursor=${next}`))
    expect([seqs(page), page.next]).toEqual([[2, 1], null])
  })

  once('of a statement from before a restore goes on with what is left, and ends', async (earmark) => {
    const [ada, table] = [await earmark.funded('1'), tableOf(earmark)]
    await ok(ada.credit('1'))
    const backup = await table.get(walletKey(ADA))
    await ok(ada.credit('1'))
    const path = `${ada.path}/statement?from=2030-03-01&through=2030-03-31`
    const { next } = await ok(earmark.get(`${path}&limit=1`))

    await table.put(backup)
    await table.remove(entryKey(ADA, 3))
    const page = await ok(earmark.get(`${path}&cursor=${next}`))
    expect([seqs(page), page.next]).toEqual([[2], null])
  })

  once('stops at an entry that is lost for good, and says which', async (earmark) => {
    const ada = await earmark.funded('1')
    for (const _ of [2, 3]) await ok(ada.credit('1'))
    await tableOf(earmark).remove(entryKey(ADA, 2))

    for (const [order, before] of [
      ['asc', [1]],
      ['desc', [3]],
    ]) {
      const page = await ok(earmark.get(`${ada.path}/entries?order=${order}`))
      expect(seqs(page)).toEqual(before)
      const { detail } = await refused(
        earmark.get(`${ada.path}/entries?order=${order}&cursor=${page.next}`),
        '500 INTERNAL_ERROR',
      )
      expect(detail).toMatch(/02 is missing/)
    }
  })

  once('never names an order that the token may not read', async (earmark) => {
    const table = tableOf(earmark)
    await ok(earmark.order('visible').place({ ledger: 'points' }))
    await earmark.clock(1)
    await ok(earmark.order('secret').place())
    const hidden = await table.get(orderKey('secret'))
    await Promise.all(
      times(MOST_SKIPPED, (at) =>
        table.put({ ...hidden, ...orderKey(`secret${at}`), placed: `${hidden.placed}${at}` }),
      ),
    )

    const reader = earmark.as('c', 'earmark/read:points')
    const first = await ok(reader.get('/v1/orders?customer=ada&limit=1'))
    expect([first.data, Buffer.from(first.next.slice(8), 'base64url').toString()]).toEqual([
      [],
      expect.stringMatching(/^\d+$/),
    ])
    const second = await ok(reader.get(`/v1/orders?customer=ada&cursor=${first.next}`))
    expect(second).toMatchObject({ data: [{ id: 'visible' }], next: null })
  })
})

once("a wallet that can't be read doesn't fail its ledger's list, which names it", async (earmark) => {
  for (const id of ['ada', 'bo', 'cy']) await earmark.funded('1', id)
  await tableOf(earmark).change(walletKey({ ledger: 'usd', id: 'bo' }), { data: '{' })

  const page = await ok(earmark.get('/v1/ledgers/usd/wallets'))
  expect(page).toMatchObject({ data: [{ id: 'ada' }, { id: 'cy' }], unreadable: ['bo'], next: null })
  const token = await earmark.runtime.tokens.issue('c', ['earmark/read'])
  await expect(createClient({ url: earmark.url, token }).wallets('usd').toArray()).rejects.toThrow(
    /couldn't be read: bo/,
  )
})

once("a scope in another ledger doesn't show which orders exist", async (earmark) => {
  await ok(earmark.order().place({ reserve: [{ ledger: 'stock', wallet: 'lamp', amount: '1' }] }))
  for (const ledger of ['points', 'stock']) {
    const bob = earmark.as('bob', 'earmark/self', `earmark/read:${ledger}`)
    const none = await refused(bob.get('/v1/orders/none'), '404 ORDER_NOT_FOUND')
    for (const reply of [bob.get('/v1/orders/o1'), bob.order().approve()]) expect((await reply).body).toEqual(none)
  }
})
