import { setTimeout as sleep } from 'node:timers/promises'
import { beforeAll, describe, expect, test } from 'vitest'
import { unwrap } from '../../shared/client/index.js'
import { typesHeardOf } from './bus.js'
import { BY_OUTPUTS, BY_STORAGE, byOutputsWith, bySignature, earmark, earmarkJson, startConsole } from './cli.js'
import { sendRaw } from './raw.js'
import { fixtures, funded, issue } from './target.js'

let ada
beforeAll(async () => {
  ada = await funded(5000n)
  unwrap(await ada.hold('room', { amount: 3000n }))
})

const ACCESS = [
  ['a token', BY_OUTPUTS],
  ["the operator's signature", bySignature()],
]

describe('the command line', () => {
  test('prints a token that the gateway accepts', async () => {
    const { token } = await earmarkJson('token', ...BY_OUTPUTS)
    expect(await sendRaw('GET', '/v1/ledgers', { token })).toEqual({ status: 200 })
  })

  test.each(ACCESS)('explains a wallet with %s', async (_, flags) => {
    expect(await earmark('explain', 'usd', ada.id, ...flags)).toContain('has 20.00 USD available')
  })

  test('audits the table, balances it and exports it', async () => {
    expect((await earmarkJson('audit', ...BY_STORAGE)).findings).toEqual([])
    const today = new Date().toISOString().slice(0, 10)
    const books = await earmark('trial-balance', '--through', today, '--ledger', 'usd', ...BY_STORAGE)
    expect(books).toContain('The accounts sum to 0.00')
    const lines = (await earmark('export', '--json', ...BY_STORAGE)).split('\n').filter((line) => line.includes(ada.id))
    expect(lines.map((line) => JSON.parse(line).amount)).toEqual(['5000'])
  })

  test('publishes events again', async () => {
    const bob = await funded(10n)
    const { entry } = unwrap(await bob.hold('again', { amount: 1n }))
    const heard = async () => (await typesHeardOf(bob.id)).filter((type) => type === 'hold.placed').length
    await expect.poll(heard).toBeGreaterThan(0)
    const before = await heard()
    await earmark('republish', '--since', new Date(Date.parse(entry.at) - 1000).toISOString(), ...BY_STORAGE)
    await expect.poll(heard).toBeGreaterThan(before)
  })
})

describe('the console', () => {
  const walletPath = () => `/v1/ledgers/usd/wallets/${ada.id}`
  const read = async (send) => (await send(walletPath())).json()

  test.each(ACCESS)('reads with %s, and refuses to write', async (_, flags) => {
    const send = await startConsole(flags)
    expect((await send('/console')).headers.get('content-type')).toContain('text/html')
    expect((await send(`${walletPath()}/holds/room/release`, 'POST')).status).toBe(405)
    expect(await read(send)).toMatchObject({ available: '2000' })
  })

  test('still reads once its first token has expired', async () => {
    const send = await startConsole(byOutputsWith({ FundsClientId: fixtures.briefClientId }))
    // Issued after the console's, so it expires no sooner.
    const { token, expiresAt } = await issue('read', fixtures.briefClientId)
    expect(await sendRaw('GET', '/v1/ledgers', { token })).toEqual({ status: 200 })
    await sleep(expiresAt - Date.now())
    await expect.poll(() => sendRaw('GET', '/v1/ledgers', { token })).toEqual({ status: 401 })
    expect(await read(send)).toMatchObject({ available: '2000' })
  })
})
