import { GetCommand, PutCommand } from '@aws-sdk/lib-dynamodb'
import { describe, expect } from 'vitest'
import { LOCAL_TABLE } from '../../infra/tools/local/create-table.js'
import { parseConfig } from '../../shared/contract/config.js'
import { walletKey } from '../../shared/store/format/keys.js'
import { WALLET } from '../../shared/store/format/wallet-items.js'
import { at, CONFIG, DAY, invalid, ok, once, refused, times } from '../support/index.js'

const names = <T>(count: number, value: T) => Object.fromEntries(times(count, (index) => [`n${index}`, value]))

/** Metadata of exactly this many bytes as JSON, most of them in two-byte characters. */
const weighing = (bytes: number, name = 'a') => ({ [name]: 'é'.repeat(400).padEnd(bytes - 408, 'x') })

describe('at each limit and one past it', () => {
  once('30 digits in an amount, and 128 characters in an id', async (earmark) => {
    const [id, amount] = ['i'.repeat(128), '9'.repeat(30)]
    const wallet = earmark.wallet(id)
    await ok(wallet.credit(amount, {}, id))
    expect((await ok(wallet.update({ creditLimit: amount }))).wallet.available).toBe(`1${'9'.repeat(29)}8`)
    await ok(wallet.hold(id, amount))
    await ok(earmark.order(id).place({ customer: id, total: amount }))

    await invalid(wallet.credit(`${amount}9`), 'amount', /30 digits/)
    await invalid(wallet.update({ creditLimit: `${amount}9` }), 'creditLimit')
    await invalid(earmark.wallet(`${id}i`).credit('1'), 'wallet', /128/)
    await invalid(wallet.hold(`${id}i`, '1'), 'ref')
    await invalid(wallet.credit('1', {}, `${id}i`), 'Idempotency-Key')
    await invalid(earmark.order(`${id}i`).place(), 'id')
  })

  once('38 digits in a total', async (earmark) => {
    // It would take a hundred million credits to get here.
    const ada = await earmark.funded('1')
    const { client } = earmark.runtime.cloud.database
    const key = walletKey(ada)
    const { Item = {} } = await client.send(new GetCommand({ TableName: LOCAL_TABLE, Key: key }))
    const stored = WALLET.decode(Item, CONFIG.ledgers)
    const rich = { ...stored, wallet: { ...stored.wallet, balance: 10n ** 38n - 2n } }
    await client.send(
      new PutCommand({
        TableName: LOCAL_TABLE,
        Item: WALLET.encode(key, rich, { commit: 'c', ledgers: CONFIG.ledgers }),
      }),
    )

    expect((await ok(ada.credit('1'))).wallet.balance).toBe('9'.repeat(38))
    await refused(ada.credit('1'), '422 AMOUNT_OUT_OF_RANGE')
    const bob = await earmark.funded('1', 'bob')
    await refused(bob.transfer('ada', '1'), '422 AMOUNT_OUT_OF_RANGE')
    expect((await bob.read()).balance).toBe('1')

    // A hold makes no room, or its expiry could never be recorded.
    await ok(ada.hold('h', '5', { expiresIn: 1 }))
    await refused(ada.update({ creditLimit: '5' }), '422 AMOUNT_OUT_OF_RANGE')
    await earmark.clock(1000)
    expect((await ok(ada.debit('1'))).wallet.held).toBe('0')
  })

  once('200 characters in a reason or an attribute, and 20 names or 1 KB in metadata', async (earmark) => {
    const ada = earmark.wallet()
    await ok(ada.update({ reason: '😀'.repeat(200), attributes: { note: '😀'.repeat(200) } }))
    await invalid(ada.credit('1', { reason: 'r'.repeat(201) }), 'reason', /200/)
    await invalid(ada.update({ attributes: { note: 'n'.repeat(201) } }), 'attributes.note', /200/)
    await ok(ada.credit('1', { metadata: names(20, '') }))
    await invalid(ada.credit('1', { metadata: names(21, '') }), 'metadata', /20/)
    expect(
      Buffer.byteLength(JSON.stringify((await ok(ada.credit('1', { metadata: weighing(1024) }))).entry.metadata)),
    ).toBe(1024)
    await invalid(ada.credit('1', { metadata: weighing(1025) }), 'metadata', /1024/)

    const declaring = (count: number) => () =>
      parseConfig({ ledgers: { usd: { unit: 'USD', exponent: 2, attributes: names(count, {}) } } })
    expect(declaring(20)).not.toThrow()
    expect(declaring(21)).toThrow(/attributes must be at most 20/)
  })

  once("8 KB in an order's merged metadata", async (earmark) => {
    const order = earmark.order()
    await ok(order.place({ metadata: weighing(1024) }))
    // Each merge drops two braces and adds a comma.
    for (const [index, name] of [...'bcdefgh'].entries())
      await ok(order.extend({ shipBy: at(DAY + 1 + index), metadata: weighing(1024, name) }))
    await invalid(order.cancel({ metadata: { i: 'x' } }), 'metadata', /8192/)
    const { metadata } = await ok(order.cancel({ metadata: { i: '' } }))
    expect(Buffer.byteLength(JSON.stringify(metadata))).toBe(8192)
  })

  once('from a second to a hundred years in expiresIn', async (earmark) => {
    const ada = await earmark.funded('2')
    const most = 36_500 * 86_400
    await ok(ada.hold('a', '1', { expiresIn: 1 }))
    expect((await ok(ada.hold('b', '1', { expiresIn: most }))).hold.expiresAt).toBe(at(36_500 * DAY))
    for (const expiresIn of [0, 1.5, '60', most + 1]) await invalid(ada.hold('c', '1', { expiresIn }), 'expiresIn')
  })

  once('256 KB in a body', async (earmark) => {
    const credit = (bytes: number) =>
      earmark.post(`${earmark.wallet().path}/credit`, '{"amount":"1"}'.padEnd(bytes), `${bytes}`)
    await refused(credit(262_145), '413 REQUEST_TOO_LARGE')
    expect((await ok(credit(262_144))).wallet.balance).toBe('1')
  })

  once('100 commands in a batch, 100 rows on a page by default, and 1,000 rows or 2 MB at most', async (earmark) => {
    const ada = earmark.wallet()
    const voids = (count: number, prefix: string, notes?: object) =>
      times(count, (index) => ada.command('release', { ref: prefix + index, ...notes }))
    await invalid(earmark.batch(voids(101, 'a')), 'commands', /100/)
    await earmark.runAll(voids(101, 'a'))
    const sizes = async (path: string) => (await earmark.pages(path)).map((page) => page.length)
    expect(await sizes(`${ada.path}/entries`)).toEqual([100, 1])
    for (const limit of [0, 1001])
      await invalid(earmark.get(`${ada.path}/entries?limit=${limit}`), 'limit', /1 to 1000/)

    await earmark.runAll(voids(500, 'b', { metadata: weighing(1024), reason: '😀'.repeat(200) }))
    const { text, body } = await earmark.get(`${ada.path}/entries?limit=1000`)
    expect(Buffer.byteLength(text)).toBeGreaterThan(1_990_000)
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2_000_000)
    const rest = await ok(earmark.get(`${ada.path}/entries?limit=1&cursor=${body.next}`))
    expect([...body.data, ...rest.data].map(({ seq }) => seq)).toEqual(
      times(body.data.length + 1, (index) => index + 1),
    )
  })
})
