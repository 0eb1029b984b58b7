import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { accessTo } from '../../infra/tools/cli/access.js'
import { findTarget } from '../../infra/tools/cli/target.js'
import { serveConsole, type Upstream } from '../../infra/tools/console/proxy.js'
import { type HttpReply, type HttpRequest, serve } from '../../infra/tools/local/http.js'
import { startLocal } from '../../infra/tools/local/index.js'
import { iam } from '../../shared/iam/index.js'

/** A server that keeps what it is sent. */
async function listener(reply: HttpReply = { body: '{}' }) {
  const requests: HttpRequest[] = []
  const keep = async (received: HttpRequest) => {
    requests.push(received)
    return reply
  }
  const server = await serve({ port: 0, responders: [keep], report: console.error })
  onTestFinished(server.close)
  return { ...server, requests }
}

const secretIn = (link: string) => new URL(link).hash.replace('#secret=', '')

/** Gives a function that sends a path as it is written, which `fetch` wouldn't, from a browser that has signed in. */
async function proxyFor(apiUrl: string, access: Omit<Upstream, 'apiUrl'> = { token: 'secret' }) {
  const { url, link, close } = await serveConsole({ apiUrl, ...access }, 0)
  onTestFinished(close)
  return (path: string, options: { method?: string; headers?: Record<string, string> } = {}) =>
    new Promise<{ status?: number; headers: object; body: string }>((resolve, reject) => {
      const headers = { authorization: `Bearer ${secretIn(link)}`, ...options.headers }
      request(url, { path, agent: false, ...options, headers }, async (reply) =>
        resolve({ status: reply.statusCode, headers: reply.headers, body: await text(reply) }),
      )
        .on('error', reject)
        .end()
    })
}

test('it signs for a stack that takes IAM callers, and passes no path that could leave its scope', async () => {
  const stack = await listener()
  const send = await proxyFor(stack.url, { auth: iam({ scopes: ['earmark/read'] }) })
  expect((await send('/v1/orders?customer=a%7Cb')).status).toBe(200)
  expect((await send('/v1/..%2F..%2Fadmin/v1/ledgers')).status).toBe(404)
  expect(stack.requests).toMatchObject([
    {
      path: '/iam/read/v1/orders',
      query: 'customer=a%7Cb',
      headers: { authorization: expect.stringMatching(/^AWS4-/) },
    },
  ])
})

test('it reads a runtime with the token, and passes no write and no local route', async () => {
  const stack = await startLocal({ ledgers: { usd: { unit: 'USD', exponent: 2 } } })
  onTestFinished(stack.stop)
  const wallet = stack.client.wallet('usd', 'a|b+c')
  await wallet.credit({ amount: 500n })
  await wallet.hold('h', { amount: 200n })
  const send = await proxyFor(stack.url, { token: () => stack.token('operator', ['earmark/admin']) })
  const path = '/v1/ledgers/usd/wallets/a%7Cb%2Bc'

  expect(JSON.parse((await send(`${path}/entries?after=1`)).body).data).toMatchObject([{ seq: 2, amount: '200' }])
  expect(JSON.parse((await send('/v1/orders/none')).body)).toMatchObject({ status: 404, code: 'ORDER_NOT_FOUND' })
  for (const method of ['POST', 'PUT', 'PATCH', 'DELETE']) {
    expect((await send(`${path}/holds/h/release`, { method })).status).toBe(405)
  }
  expect((await send('/_local/token', { method: 'POST' })).status).toBe(404)
  expect((await send('/_local/events')).status).toBe(404)
  expect(await wallet.get()).toMatchObject({ held: 200n, version: 2 })
})

test("without this console's own secret, nothing about the stack is told, and nothing reaches it", async () => {
  const stack = await listener()
  const [own, other] = await Promise.all([0, 0].map((port) => serveConsole({ apiUrl: stack.url, token: 't' }, port)))
  onTestFinished(own.close)
  onTestFinished(other.close)
  const secret = secretIn(own.link)
  const read = (path: string, token?: string) =>
    fetch(own.url + path, { headers: token === undefined ? {} : { authorization: `Bearer ${token}` } })

  for (const path of ['/v1/ledgers', '/console/assets/settings.json']) {
    for (const token of [undefined, '', secret.slice(0, -1), `${secret}x`, secretIn(other.link)]) {
      const reply = await read(path, token)
      expect([reply.status, await reply.text()]).toEqual([403, expect.stringContaining('Open the link')])
    }
  }
  expect(stack.requests).toEqual([])
  expect((await read('/v1/ledgers', secret)).status).toBe(200)
  expect(JSON.stringify(stack.requests)).not.toContain(secret)
})

describe('the token', () => {
  test('is replaced when a runtime in memory has restarted, unless it is your own', async () => {
    const config = { ledgers: { usd: { unit: 'USD', exponent: 2 } } }
    const first = await startLocal(config)
    const target = findTarget({ url: first.url })
    const issued = await proxyFor(first.url, await accessTo(target, {}))
    const own = await proxyFor(first.url, await accessTo(target, { token: await first.token('me', ['earmark/read']) }))
    const statuses = () => Promise.all([issued, own].map(async (send) => (await send('/v1/ledgers')).status))
    expect(await statuses()).toEqual([200, 200])

    await first.stop()
    onTestFinished((await startLocal({ ...config, port: Number(new URL(first.url).port) })).stop)
    expect(await statuses()).toEqual([200, 401])
  })

  test("goes to nothing but the stack's /v1, whatever the path", async () => {
    const [stack, other] = await Promise.all([listener(), listener()])
    const send = await proxyFor(`${stack.url}/stage`)
    const { host } = new URL(other.url)
    const paths = [
      `//${host}/v1/ledgers`,
      `${other.url}/v1/ledgers`,
      `/v1/../..//${host}/`,
      `/\\${host}/v1/`,
      `/v1@${host}/`,
      '/v1/../_local/events',
      '/v1/%2e%2E/_local/events',
      '/v1/..\\_local/events',
      '/v1/../../v1/ledgers',
    ]
    for (const path of paths) expect((await send(path)).status, path).toBeGreaterThanOrEqual(400)
    await send(`/v1//${host}/?next=//${host}`)

    expect(other.requests).toEqual([])
    expect(stack.requests.map(({ path }) => path)).toEqual([`/stage/v1//${host}/`])
  })

  test("doesn't follow a redirect, and nor does the browser", async () => {
    const other = await listener()
    const stack = await listener({ statusCode: 307, headers: { location: `${other.url}/v1/ledgers` } })
    const reply = await (await proxyFor(stack.url))('/v1/ledgers')
    expect(reply).toMatchObject({ status: 502, body: expect.stringContaining('redirect') })
    expect(reply.headers).not.toHaveProperty('location')
    expect(other.requests).toEqual([])
  })

  test.each([{ origin: 'https://shop.example' }, { host: 'shop.example' }, { 'sec-fetch-site': 'same-site' }])(
    "isn't spent on a request with %j",
    async (headers) => {
      const stack = await listener()
      expect((await (await proxyFor(stack.url))('/v1/ledgers', { headers })).status).toBe(403)
      expect(stack.requests).toEqual([])
    },
  )

  test("isn't quoted when it is malformed", async () => {
    const send = await proxyFor((await listener()).url, { token: 'secret\nsecret' })
    expect(await send('/v1/ledgers')).toMatchObject({ status: 502, body: expect.not.stringContaining('secret') })
  })
})

test('no header passes either way, and a reply is never a page', async () => {
  const stack = await listener({ headers: { 'content-type': 'text/html', 'set-cookie': 'a=b' }, body: '<script>' })
  const reply = await (await proxyFor(stack.url))('/v1/ledgers', { headers: { cookie: 'c=d' } })
  expect(stack.requests[0]?.headers.authorization).toBe('Bearer secret')
  expect(stack.requests[0]?.headers).not.toHaveProperty('cookie')
  expect(reply.headers).toMatchObject({ 'content-type': 'application/json', 'x-content-type-options': 'nosniff' })
  expect(reply.headers).not.toHaveProperty('set-cookie')
})

test('a stack that is down, or a token that is refused, is named', async () => {
  const stack = await listener()
  const refused = await proxyFor(stack.url, { token: () => Promise.reject(new Error('Sign in again.')) })
  expect(await refused('/v1/ledgers')).toMatchObject({ status: 502, body: '{"message":"Sign in again."}' })
  await stack.close()
  expect((await (await proxyFor(stack.url))('/v1/ledgers')).body).toContain("can't be reached (ECONNREFUSED)")
})
