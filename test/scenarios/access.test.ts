import { describe, expect } from 'vitest'
import { ROUTES, type RouteName } from '../../shared/contract/routes.js'
import { at, type Caller, CONFIG, DAY, ok, once, refused, scenario } from '../support/index.js'

const ALL = Object.keys(ROUTES) as RouteName[]
const READS = ALL.filter((name) => ROUTES[name].method === 'GET')
const WALLET_READS = [
  'getWallet',
  'getHold',
  'listHolds',
  'getSnapshot',
  'listEntries',
  'listHoldEntries',
  'getStatement',
]
const ORDER_READS = ['getOrder', 'listOrders', 'listHistory']
const WRITER = ALL.filter((name) => !['credit', 'update', 'closePeriod'].includes(name))
const OWNER = [...WALLET_READS, 'listLedgers', ...ORDER_READS, 'approveOrder', 'cancelOrder']
const AUTH = { issuer: 'https://id.example', audience: 'shop', clients: [] }
const PARTS: Record<string, string> = { ledger: 'usd', wallet: 'ada', ref: 'h', id: 'o1', part: 'p1' }

/** The routes that get past the check of permission. Their bodies are malformed, so nothing changes. */
async function admitted(caller: Pick<Caller, 'request'>, status = 403): Promise<string[]> {
  const names = []
  for (const name of ALL) {
    const { method, path } = ROUTES[name]
    const url = path.replace(/\{(\w+)\}/g, (_, part) => PARTS[part]) + (name === 'listOrders' ? '?customer=ada' : '')
    const reply = await caller.request(method, url, { body: method === 'GET' ? undefined : '{' })
    if (reply.status !== status) names.push(name)
  }
  return names.sort()
}

describe('scopes', () => {
  const table: [scopes: string, routes: string[]][] = [
    ['earmark/admin', ALL],
    ['earmark/write', WRITER],
    ['earmark/credit', [...READS, 'credit', 'batch']],
    ['earmark/read', READS],
    ['earmark/self', OWNER],
    ['earmark/admin:usd', ALL],
    ['openid earmark/credit:usd earmark/write', [...WRITER, 'credit']],
    ['', []],
    [
      'admin earmark earmark/ earmark/* earmark/Admin other/admin xearmark/admin earmark/admin: earmark/constructor',
      [],
    ],
  ]
  for (const [scopes, routes] of table) {
    once(`"${scopes}" opens ${routes.length} routes and no other`, async (earmark) => {
      expect(await admitted(earmark.as('ada', scopes))).toEqual(routes.toSorted())
    })
  }

  once('no route answers without a valid token', async (earmark) => {
    expect(await admitted({ request: (...request) => earmark.send(...request) }, 401)).toEqual([])
    const headers = { authorization: 'Bearer not.a.token' }
    expect((await earmark.send('GET', '/v1/ledgers', { headers })).status).toBe(401)
  })

  once('a narrowed scope reaches its own ledger alone', async (earmark) => {
    const clerk = earmark.as('clerk', 'earmark/admin:points', 'earmark/admin:us', 'earmark/admin:usd2')
    expect((await admitted(clerk)).filter((name) => ROUTES[name as RouteName].path.includes('{ledger}'))).toEqual([])
    expect(await clerk.list('/v1/ledgers')).toMatchObject([{ name: 'points' }])
    await ok(clerk.wallet('ada', 'points').credit('1'))
    // It doesn't learn which other ledgers exist.
    await refused(clerk.wallet('ada', 'eur').credit('1'), '403 FORBIDDEN')
  })

  once('an order needs the scope in every ledger that it names', async (earmark) => {
    await earmark.funded('3000')
    await earmark.funded('1', 'lamp', 'stock')
    const body = { reserve: [{ ledger: 'stock', wallet: 'lamp', amount: '1' }] }
    const [half, reader] = [
      earmark.as('c', 'earmark/write:usd'),
      earmark.as('c', 'earmark/write:usd', 'earmark/read:stock'),
    ]
    const whole = earmark.as('c', 'earmark/write:usd', 'earmark/write:stock').order()
    await ok(whole.place(body), 201)
    await ok(half.order('plain').place(), 201)

    for (const order of [half.order(), reader.order()]) {
      for (const reply of [
        order.place(body),
        order.approve(),
        order.ship(),
        order.cancel(),
        order.extend({ shipBy: at(DAY) }),
      ]) {
        expect((await refused(reply, '403 FORBIDDEN')).detail).toContain('earmark/write:stock')
      }
    }
    await refused(half.get(whole.path), '403 FORBIDDEN')
    expect(await half.list('/v1/orders?customer=ada&limit=1')).toMatchObject([{ id: 'plain' }])
    expect((await reader.order().read()).version).toBe(1)
    await ok(whole.approve())
  })

  once(
    'the scopes and the owner can come from other claims, and the actor is still the sub',
    async (earmark) => {
      const call = async (claims: Record<string, string>, method: string, path: string) => {
        const authorization = `Bearer ${await earmark.runtime.tokens.issue('u-1', [], claims)}`
        return earmark.send(method, `/v1/ledgers/usd/wallets/${path}`, { headers: { authorization } })
      }
      const owner = { permissions: '[openid earmark/self]', account: 'ada' }
      await ok(call(owner, 'GET', 'ada'))
      await refused(call(owner, 'GET', 'u-1'), '403 FORBIDDEN')
      await refused(call({ scope: 'earmark/admin' }, 'GET', 'ada'), '403 FORBIDDEN')
      await refused(call({ permissions: 'earmark/admin', sub: '' }, 'GET', 'ada'), '403 FORBIDDEN')
      const { entry } = await ok(
        call({ permissions: '[earmark/write]', account: 'ada' }, 'POST', 'ada/holds/h/release'),
      )
      expect(entry.actor).toBe('u-1')
    },
    {
      config: {
        ...CONFIG,
        auth: { ...AUTH, scopeClaim: 'permissions', ownerClaim: 'account' },
      },
    },
  )
})

describe("with a team's own issuer", () => {
  const options = { config: { ...CONFIG, auth: { ...AUTH, clients: ['checkout', 'till'] } } }
  const from = (earmark, claims, scopes: string): Pick<Caller, 'request'> => ({
    async request(method, path, { body } = {}) {
      const authorization = `Bearer ${await earmark.runtime.tokens.issue('ada', [scopes], claims)}`
      return earmark.send(method, path, { body, headers: { authorization } })
    },
  })

  const table: [claims: object, scopes: string, routes: string[]][] = [
    [{ client_id: 'checkout' }, 'earmark/admin', ALL],
    [{ azp: 'till' }, 'earmark/admin', ALL],
    [{ azp: 'till' }, 'earmark/read', READS],
    [{ azp: 'web' }, 'earmark/admin earmark/write earmark/credit earmark/read earmark/admin:usd', []],
    [{ azp: 'web' }, 'earmark/admin earmark/self', OWNER],
    [{ client_id: 'web' }, 'earmark/self:usd earmark/write:usd', OWNER],
    [{ client_id: 'Checkout' }, 'earmark/admin', []],
    [{ client_id: 'checkout', azp: 'web' }, 'earmark/admin', []],
    [{ client_id: 'web', azp: 'checkout' }, 'earmark/admin', []],
    [{ client_id: '' }, 'earmark/admin earmark/self', OWNER],
  ]
  for (const [claims, scopes, routes] of table) {
    once(
      `"${scopes}" from ${JSON.stringify(claims)} opens ${routes.length} routes`,
      async (earmark) => {
        expect(await admitted(from(earmark, claims, scopes))).toEqual(routes.toSorted())
      },
      options,
    )
  }

  once(
    'a 403 says why scopes were ignored, if any were',
    async (earmark) => {
      const detailFor = async (claims, scopes) =>
        (await refused(from(earmark, claims, scopes).request('GET', '/v1/ledgers/usd/wallets/bob'), '403 FORBIDDEN'))
          .detail
      const need = 'This needs the scope earmark/read or earmark/read:usd.'
      const only = `${need} Only earmark/self counts in this token, because`
      expect(await detailFor({ azp: 'web' }, 'earmark/read')).toBe(`${only} its client, web, is not in auth.clients.`)
      expect(await detailFor({ client_id: '' }, 'earmark/read')).toBe(
        `${only} it has no client_id or azp to find in auth.clients.`,
      )
      expect(await detailFor({ azp: 'web' }, 'openid earmark/self')).toBe(need)
    },
    options,
  )

  once(
    "the local runtime's own tokens keep their scopes, even when no client is listed",
    async (earmark) => {
      expect(await admitted(earmark.as('ada', 'earmark/admin'))).toEqual(ALL.toSorted())
      expect(await admitted(from(earmark, { azp: 'checkout' }, 'earmark/admin'))).toEqual([])
    },
    { config: { ...CONFIG, auth: AUTH } },
  )
})

describe('an owner', () => {
  const HIDDEN = /"(actor|updatedBy|key|reason|metadata|legs)"|secret|tester/
  const NOTES = { reason: 'secret', metadata: { secret: 'secret' } }

  once('reads its own wallets, in the ledgers that allow it', async (earmark) => {
    const ada = earmark.as('ada', 'earmark/self')
    await earmark.funded('5')
    expect((await ada.wallet().read()).balance).toBe('5')
    expect((await ada.list('/v1/ledgers')).map(({ name }) => name)).toEqual(['usd', 'points'])
    const others = [
      ada.wallet('bob'),
      ada.wallet('Ada'),
      ada.wallet('ada', 'stock'),
      earmark.as('ada', 'earmark/self:points').wallet(),
    ]
    for (const { caller, path } of others) {
      for (const part of ['', '/holds', '/holds/h', '/snapshot', '/entries'])
        await refused(caller.get(path + part), '403 FORBIDDEN')
    }
  })

  scenario("never sees the shop's notes, staff, keys or accounts", async (earmark) => {
    const shops = earmark.wallet()
    await ok(shops.credit('9000', NOTES, 'secret'))
    await ok(shops.hold('h', '10', NOTES, 'secret2'))
    await ok(shops.hold('taken', '10', NOTES))
    for (const id of ['o1', 'taken']) await ok(earmark.order(id).place(NOTES))

    const ada = earmark.as('ada', 'earmark/self', 'earmark/read:points')
    const reads = ['/holds', '/holds?status=all', '/holds/h', '/snapshot', '/entries'].map((part) => shops.path + part)
    const replies = [await ada.order().approve({ metadata: { secret: 'mine' } }), await ada.order().cancel()]
    for (const path of [...reads, '/v1/orders/o1', '/v1/orders?customer=ada']) replies.push(await ada.get(path))
    for (const reply of replies) expect(JSON.stringify(await ok(reply))).not.toMatch(HIDDEN)
    expect(JSON.stringify(await refused(ada.order('taken').approve(), '409 HOLD_CONFLICT'))).not.toMatch(HIDDEN)

    expect((await ada.wallet().entries())[1]).toMatchObject({ type: 'hold.placed', amount: '10', hold: { ref: 'h' } })
    expect(await earmark.order().read()).toMatchObject({
      status: 'cancelled',
      updatedBy: 'ada',
      metadata: NOTES.metadata,
    })
  })

  once("can't tell another's order from none", async (earmark) => {
    await ok(earmark.order().place())
    const bob = earmark.as('bob', 'earmark/self')
    const none = await refused(bob.get('/v1/orders/none'), '404 ORDER_NOT_FOUND')
    for (const reply of [bob.get('/v1/orders/o1'), bob.order().approve(), bob.order().cancel()])
      expect((await reply).body).toEqual(none)
    await refused(bob.get('/v1/orders?customer=ada'), '403 FORBIDDEN')

    await earmark.clock(DAY)
    await refused(bob.order().cancel(), '404 ORDER_NOT_FOUND')
    expect((await earmark.order().read()).version).toBe(1)
  })

  once('is told the numbers of its own wallet alone when an approval is refused', async (earmark) => {
    await earmark.funded('77', 'lamp', 'stock')
    await ok(earmark.order().place({ reserve: [{ ledger: 'stock', wallet: 'lamp', amount: '78' }] }))
    const order = earmark.as('ada', 'earmark/self').order()
    await refused(order.approve(), '422 INSUFFICIENT_FUNDS', { wallet: 'ada', available: '0', requested: '3000' })
    await earmark.funded('3000')
    const problem = await refused(order.approve(), '422 INSUFFICIENT_FUNDS', { ledger: 'stock', wallet: 'lamp' })
    expect(JSON.stringify(problem)).not.toMatch(/77|available/)
  })
})
