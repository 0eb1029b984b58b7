import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { ConfigInput } from '../../shared/contract/config.js'
import { CONFIG, type Earmark, ok, outcome, refused, startEarmark } from '../support/index.js'

/** Writes under the usual configuration, then gives a runtime with the same data and these ledgers changed. */
async function redeployed(write: (earmark: Earmark) => Promise<unknown>, ledgers: ConfigInput['ledgers']) {
  const data = await mkdtemp(join(tmpdir(), 'earmark-'))
  onTestFinished(() => rm(data, { recursive: true }))
  const before = await startEarmark({ data })
  await write(before).finally(() => before.stop())

  const after = await startEarmark({ data, config: { ledgers: { ...CONFIG.ledgers, ...ledgers } } })
  onTestFinished(() => after.stop())
  return after
}

describe('a changed configuration', () => {
  test('a new ledger or attribute needs no backfill, and old replies replay as they were', async () => {
    let first = ''
    const attributes = { plan: { blank: 'basic' }, note: {}, region: { blank: 'eu' } }
    const earmark = await redeployed(
      async (old) => {
        first = (await old.wallet().credit('5', {}, 'k')).text
        await ok(old.wallet('bob').update({ attributes: { plan: 'pro' } }))
      },
      { usd: { unit: 'USD', exponent: 2, attributes }, seats: { unit: 'seat', exponent: 0 } },
    )

    expect((await earmark.wallet('bob').read()).attributes).toEqual({ plan: 'pro', region: 'eu' })
    expect((await ok(earmark.wallet().credit('1'))).wallet.attributes.region).toBe('eu')
    expect((await earmark.wallet().credit('5', {}, 'k')).text).toBe(first)
    await earmark.funded('1', 'hall', 'seats')
  })

  test('a wallet stored under another exponent is an error, not a balance', async () => {
    const earmark = await redeployed((old) => old.funded('500'), { usd: { unit: 'USD', exponent: 3 } })
    const ada = earmark.wallet()
    for (const reply of [earmark.get(ada.path), earmark.get(`${ada.path}/entries`), ada.debit('1')]) {
      expect((await refused(reply, '500 INTERNAL_ERROR')).detail).toMatch(/USD\/2.*USD\/3/)
    }
    const credits = [ada, earmark.wallet('ada', 'points')].map((wallet) =>
      wallet.command('credit', { key: 'k', amount: '1' }),
    )
    expect((await ok(earmark.batch(credits))).results.map(outcome)).toEqual(['500 INTERNAL_ERROR', '200'])
  })
})
