import { describe, expect } from 'vitest'
import { invalid, ok, once, openShop, refused } from '../support/index.js'

const idsIn = async (caller, query: string) => (await caller.list(`/v1/orders?${query}`)).map(({ id }) => id).sort()

const withEachRowMoved = (engine) => ({
  async call(operation, request) {
    const reply = await engine.call(operation, request)
    if (request.IndexName !== 'due') return reply
    const moved = reply.Items.map((row) => ({ ...row, dueAt: { S: `9${row.dueAt.S}` } }))
    return { ...reply, Items: [...reply.Items, ...moved] }
  },
})

describe('the list of open orders', () => {
  once('has those that are pending, approved or waiting for their funds to move', async (earmark) => {
    await earmark.funded('99000')
    const through = async (id: string, ...steps: string[]) => {
      for (const step of ['place', ...steps]) await ok(earmark.order(id)[step]())
    }
    await through('settled', 'approve', 'ship')
    await through('released', 'approve', 'cancel')
    await earmark.deliver()
    await through('dropped', 'cancel')
    await through('pending')
    await through('approved', 'approve')
    await through('shipped', 'approve', 'ship')
    await through('cancelled', 'approve', 'cancel')
    await ok(earmark.order('bobs').place({ customer: 'bob' }))
    await ok(earmark.wallet().hold('lapsing', '1', { expiresIn: 60 }))

    for (const limit of [1, 2, 100]) {
      expect(await idsIn(earmark, `open=true&limit=${limit}`)).toEqual([
        'approved',
        'bobs',
        'cancelled',
        'pending',
        'shipped',
      ])
      expect(await idsIn(earmark, `open=true&customer=ada&limit=${limit}`)).toEqual([
        'approved',
        'cancelled',
        'pending',
        'shipped',
      ])
    }
    await earmark.deliver()
    expect(await idsIn(earmark, 'open=true')).toEqual(['approved', 'bobs', 'pending'])
    expect(await idsIn(earmark, 'open=false&customer=ada')).toHaveLength(7)
    await invalid(earmark.get('/v1/orders?open=false'), 'customer')
    await invalid(earmark.get('/v1/orders?open=yes'), 'open')
  })

  once(
    'has an order once that is met twice, having moved in the index while it was read',
    async (earmark) => {
      for (const id of ['o1', 'o2']) await ok(earmark.order(id).place())
      expect(await idsIn(earmark, 'open=true')).toEqual(['o1', 'o2'])
    },
    { wrap: withEachRowMoved },
  )

  once('shows each caller only what they may read', async (earmark) => {
    await openShop(earmark)
    await ok(earmark.order('plain').place())
    await ok(earmark.order('bobs').place({ customer: 'bob' }))
    expect(await idsIn(earmark.as('c', 'earmark/read:usd'), 'open=true&limit=1')).toEqual(['bobs', 'plain'])

    const bob = earmark.as('bob', 'earmark/self')
    expect(await idsIn(bob, 'open=true&customer=bob')).toEqual(['bobs'])
    for (const query of ['', '&customer=ada']) await refused(bob.get(`/v1/orders?open=true${query}`), '403 FORBIDDEN')
  })
})
