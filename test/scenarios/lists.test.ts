import { describe, expect } from 'vitest'
import { at, invalid, type Json, ok, once, scenario, times } from '../support/index.js'

describe('lists', () => {
  once('every filter on entries gives the same rows in both orders and at any page size', async (earmark) => {
    const ada = earmark.wallet()
    // Three entries to each of twelve seconds, of which the last moves no money.
    for (let second = 1; second <= 12; second++) {
      await earmark.clock(second * 1000)
      const credits = ['a', 'b'].map((key) => ada.command('credit', { key: key + second, amount: '1' }))
      await earmark.runAll([...credits, ada.command('hold', { ref: `h${second}`, amount: '1' })])
    }
    const span = (first: number, last: number) => times(last - first + 1, (index) => first + index)
    const filters: [string, number[]][] = [
      ['journal=false', span(1, 36)],
      ['after=0', span(1, 36)],
      ['after=29', span(30, 36)],
      ['after=36', []],
      ['after=99', []],
      [`from=${at(11_000)}`, span(31, 36)],
      [`from=${at(11_001)}`, span(34, 36)],
      [`from=${at(12_001)}`, []],
      [`until=${at(2000)}`, span(1, 6)],
      [`until=${at(1999)}`, span(1, 3)],
      [`until=${at(999)}`, []],
      [`from=${at(7000)}&until=${at(7000)}`, span(19, 21)],
      [`from=${at(8000)}&until=${at(7000)}`, []],
      ['from=1900-01-01T00:00:00Z&until=9999-01-01T00:00:00Z&after=33', span(34, 36)],
      // The plus is typed as people type it, and arrives as a space.
      ['from=2030-03-15T13:00:12+01:00', span(34, 36)],
      [`journal=true&from=${at(3000)}&until=${at(6000)}&after=7`, [8, 10, 11, 13, 14, 16, 17]],
      [`until=${at(2000)}&after=20`, []],
    ]
    for (const [filter, expected] of filters) {
      for (const limit of [100, expected.length > 10 ? 12 : 2]) {
        const seqs = async (order: string) =>
          (await ada.entries(`${filter}&limit=${limit}&order=${order}`)).map(({ seq }) => seq)
        expect([await seqs('asc'), await seqs('desc')], filter).toEqual([expected, expected.toReversed()])
      }
    }
  })

  once('a cursor keeps its place while the history grows', async (earmark) => {
    const ada = earmark.wallet()
    for (const amount of ['1', '2', '3']) await ok(ada.credit(amount))
    const page = (query: string) => ok(earmark.get(`${ada.path}/entries?${query}`))
    const [up, down] = [await page('limit=2'), await page('limit=2&order=desc')]
    await ok(ada.credit('4'))
    expect(await page(`limit=2&cursor=${up.next}`)).toMatchObject({ data: [{ seq: 3 }, { seq: 4 }], next: null })
    expect(await page(`order=desc&cursor=${down.next}`)).toMatchObject({ data: [{ seq: 1 }], next: null })
  })

  scenario('holds page by deadline when active, and by ref when all', async (earmark) => {
    const ada = await earmark.funded('99')
    // More than fit in the wallet's item, with the later refs due sooner and the first three never.
    const refs = times(40, (index) => `h${`${index}`.padStart(2, '0')}`)
    await earmark.runAll([
      ...refs.map((ref, index) =>
        ada.command('hold', { ref, amount: '1', expiresIn: index < 3 ? undefined : 50 - index }),
      ),
      ada.command('settle', { ref: 'h05' }),
      ada.command('release', { ref: 'h30' }),
    ])
    await earmark.clock(11_000)
    const active = [...refs.slice(3, 39).toReversed(), ...refs.slice(0, 3)].filter(
      (ref) => !['h05', 'h30'].includes(ref),
    )
    const refsOf = (holds: Json[]) => holds.map(({ ref }) => ref)

    for (const limit of [3, 37, 100]) {
      expect(refsOf(await ada.holds(`limit=${limit}`))).toEqual(active)
      expect(refsOf(await ada.holds(`limit=${limit}&status=all`))).toEqual(refs)
    }
    const snapshot = await ada.snapshot()
    expect(snapshot).toMatchObject({ asOf: at(11_000), wallet: { held: '37' }, truncated: false })
    expect(refsOf(snapshot.holds)).toEqual(active)
  })

  once("ledgers, a ledger's written wallets and a customer's orders", async (earmark) => {
    const ledgers = await earmark.pages('/v1/ledgers?limit=2')
    expect(ledgers.map((page) => page.map(({ name }) => name))).toEqual([['usd', 'points'], ['stock']])
    expect(ledgers[0][0]).toMatchObject({
      unit: 'USD',
      exponent: 2,
      ownerMayRead: true,
      attributes: { plan: { blank: 'free' } },
    })

    const ids = times(25, (index) => `w${index}`)
    await earmark.runAll(ids.map((id) => earmark.wallet(id).command('update', { frozen: true })))
    await earmark.funded('1', 'elsewhere', 'points')
    expect((await earmark.list('/v1/ledgers/usd/wallets?limit=4')).map(({ id }) => id).sort()).toEqual(ids.toSorted())

    for (const [ms, id, customer] of [
      [1, 'c', 'a+b'],
      [2, 'a', 'a+b'],
      [2, 'b', 'a+b'],
      [3, 'd', 'a'],
    ] as const) {
      await earmark.clock(ms)
      await ok(earmark.order(id).place({ customer }))
    }
    for (const customer of ['a+b', 'a%2Bb']) {
      expect((await earmark.list(`/v1/orders?customer=${customer}&limit=1`)).map(({ id }) => id)).toEqual([
        'b',
        'a',
        'c',
      ])
    }
    expect(await earmark.list('/v1/orders?customer=nobody')).toEqual([])
  })

  once("a cursor that is mangled or another list's is refused", async (earmark) => {
    const ada = await earmark.funded('1')
    await ok(ada.credit('1'))
    const { next } = await ok(earmark.get(`${ada.path}/entries?limit=1`))
    for (const cursor of ['', 'null', next.slice(0, -1), `${next}A`, 'x'.repeat(5000), '%00']) {
      await invalid(earmark.get(`${ada.path}/entries?cursor=${cursor}`), 'cursor')
    }
    const others = [`${ada.path}/entries?order=desc&`, `${ada.path}/holds?`, `${earmark.wallet('bob').path}/entries?`]
    for (const list of [...others, '/v1/ledgers?', '/v1/ledgers/usd/wallets?', '/v1/orders?customer=ada&']) {
      await invalid(earmark.get(`${list}cursor=${next}`), 'cursor')
    }
  })

  once('a query is as strict as a body', async (earmark) => {
    const { path } = earmark.wallet()
    const queries = [
      'limit=1.5',
      'limit=',
      'limit=1&limit=2',
      'order=DESC',
      'after=-1',
      'journal=1',
      'from=2030-03-15',
      'until=now',
      'limt=5',
      '__proto__=1',
    ]
    for (const query of queries) await invalid(earmark.get(`${path}/entries?${query}`), query.split('=')[0])
    await invalid(earmark.get(`${path}/holds?status=expired`), 'status', /active, all/)
    await invalid(earmark.get(`${path}?limit=1`), 'limit')
    await invalid(earmark.get('/v1/orders'), 'customer', /required/)
    await invalid(earmark.post(`${path}/holds/h/release?expectedVersion=1`), 'query')
  })
})
