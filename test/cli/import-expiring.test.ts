import { readFileSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import { unwrap } from '../../shared/client/index.js'
import { LIMITS } from '../../shared/contract/limits.js'
import { at, DAY } from '../support/index.js'
import { cutOffAfter, importing, linesOf, local, refuses, reversed, wallet } from './import-rig.js'
import { asJson, cli, fails, succeeds } from './run.js'

const HEADER = 'wallet,balance,expiresAt\n'
const FILE = `${HEADER}ada,20,${at(DAY)}
bob,7,${at(DAY)}
ada,50,
ada,4,${at(-DAY)}
bob,8,${at(3 * DAY)}
cy,9,${at(-DAY)}
`
const lot = (days: number, available: bigint) => ({ expiresAt: at(days * DAY), available })
const everyWallet = () => Promise.all(['ada', 'bob', 'cy'].map((id) => wallet(id).get()))
const daily = (length: number) => HEADER + Array.from({ length }, (_, n) => `ada,1,${at((n + 1) * DAY)}\n`).join('')

test('each deadline of a wallet is credit that expires, and what has expired is reported', async () => {
  expect(await succeeds(importing(FILE))).toBe(`\
usd (USD): 3 wallets and 0 holds
                      balance  owed  held  captured
  in the files          85.00  0.00  0.00      0.00
  booked                85.00  0.00  0.00      0.00
  in the wallets now    85.00  0.00  0.00
In the files, 35.00 of the balance expires.
Already expired, and left out: 13.00 in 2 rows (line 5, line 7).
Rows: 4 imported, 0 already imported, 2 skipped, 0 changed, 0 refused.
`)
  expect(await everyWallet()).toMatchObject([
    { balance: 7000n, expiring: [lot(1, 2000n)] },
    { balance: 1500n, expiring: [lot(1, 700n), lot(3, 800n)] },
    { version: 0 },
  ])
})

// Auckland is 13 hours ahead until 7 April.
test.each([
  ['expiresAt', '2030-04-02', [], '2030-04-01T11:00:00.000Z'],
  ['validThrough', '2030-04-02', [], '2030-04-02T11:00:00.000Z'],
  ['Expiration Date', '2030-04-02', [], '2030-04-02T11:00:00.000Z'],
  ['Valid until', '2 Apr 2030', [], '2030-04-02T11:00:00.000Z'],
  ['expires_on', 'April 7, 2030', [], '2030-04-07T12:00:00.000Z'],
  ['Valid until', '2030-04-02T09:00Z', [], '2030-04-02T09:00:00.000Z'],
  ['Expiry', '31.03.2030', [], '2030-03-31T11:00:00.000Z'],
  ['Expiry', '3/31/2030', [], '2030-03-31T11:00:00.000Z'],
  ['Expiry', '04/05/2030', ['--date-order', 'mdy'], '2030-04-05T11:00:00.000Z'],
  ['Expiry', '04/05/2030', ['--date-order', 'dmy'], '2030-05-04T12:00:00.000Z'],
  ['Gültig bis', '2030-04-02', ['--column', 'expiresAt=Gültig bis'], '2030-04-02T11:00:00.000Z'],
  ['Valid until', 'Never', [], undefined],
  ['Valid until', '9999-12-31', [], undefined],
  ['expiresAt', '9999-12-31T23:59:59Z', [], undefined],
])('%s of %s %j ends at %s', async (header, text, options, expiresAt) => {
  await succeeds([...importing(`wallet,balance,${header}\nada,5,"${text}"`, undefined, 'nzd'), ...options])
  const { balance, expiring } = await local.client.wallet('nzd', 'ada').get()
  expect([balance, expiring?.[0]?.expiresAt]).toEqual([500n, expiresAt])
})

test('deadlines that are in doubt are refused', async () => {
  const rows = [
    'a,1,01/02/2031',
    'b,1,12/31/30',
    'c,1,2031-01-01 10:00',
    'd,1,1970-01-01',
    'e,1,47849',
    'f,-1,2031-01-01',
  ]
  await refuses(
    importing(`${HEADER}${rows.join('\n')}\ng,1,2031-01-01\ng,2,2031-1-1\nh,5,2031-01-01\nh,-2,`),
    'line 2: expiresAt "01/02/2031" can\'t be read. Countries differ on whether the day or the month comes first. Pass --date-order',
    'line 3: expiresAt "12/31/30" can\'t be read.',
    'line 4: expiresAt "2031-01-01 10:00" can\'t be read.',
    'line 5: The deadline "1970-01-01" may stand for none.',
    'line 6: expiresAt "47849" can\'t be read.',
    "line 7: A debt can't expire.",
    'line 9: The wallet g is a duplicate of line 8.',
    'line 11: The wallet h both owes and has funds.',
  )
  await refuses([...importing(`${HEADER}a,1,31/12/2030`), '--date-order', 'mdy'], 'Write a real day')
  await fails(importing('wallet,balance,Expiry,Valid until\na,1,,'), 2, 'has 2 columns for expiresAt')
  await refuses(importing(daily(LIMITS.deadlines + 1)), `has more than ${LIMITS.deadlines} future deadlines`)
})

describe('run again', () => {
  test('it finishes a wallet with more deadlines than one commit takes', async () => {
    const args = importing(daily(LIMITS.atomicBatch + 3))
    cutOffAfter(1)
    await fails(args, 4, 'The import is unfinished')
    vi.unstubAllGlobals()
    expect((await asJson(args)).rows).toMatchObject({ alreadyImported: 1, imported: 14 })
    expect(await wallet('ada').get()).toMatchObject({ balance: 1500n, expiring: { length: 15 } })
  })

  test.each([2, 4])('it applies nothing %i days later, with funds held past their deadline', async (days) => {
    const holds = 'wallet,ref,amount\nada,room,60'
    await succeeds(importing(FILE, holds))
    await local.clock.advance(days * DAY)
    await local.sweep()
    const before = await everyWallet()
    expect((await asJson(importing(reversed(FILE), holds))).rows).toMatchObject({ imported: 0, alreadyImported: 5 })
    expect(await everyWallet()).toEqual(before)
  })

  test.each([
    ['moved', `ada,50,\nada,20,${at(2 * DAY)}`, 2],
    ['added', `ada,50,\nada,20,${at(DAY)}\nada,5,${at(2 * DAY)}`, 3],
    ['given another amount', `ada,50,\nada,21,${at(DAY)}`, 2],
    ['left alone in the file', `ada,20,${at(DAY)}`, 1],
    ['dropped', 'ada,70,', 1],
  ])('a wallet is imported once, though a deadline is %s', async (_, rows, changed) => {
    await succeeds(importing(`${HEADER}ada,50,\nada,20,${at(DAY)}`))
    const before = await wallet('ada').get()
    const { code, out, err } = await cli(importing(HEADER + rows))
    expect([code, linesOf(err)[0]]).toEqual([1, expect.stringContaining('The balance of ada was imported before')])
    expect(out).toContain(`0 imported, 0 already imported, 0 skipped, ${changed} changed`)
    expect(await wallet('ada').get()).toEqual(before)
  })
})

// The fixtures are the requests that 0.2.0 sent for these files. It read no deadline but a hold's `expiresAt`.
test.each([
  ['dated-holds', 'expiresAt', []],
  ['undated-holds', 'Valid until', [2, 3, 4]],
])('what 0.2.0 imported is recognised: %s', async (name, header, undatedHolds) => {
  const headers = { authorization: `Bearer ${await local.token('cli', ['earmark/write', 'earmark/credit'])}` }
  const requests = readFileSync(`${import.meta.dirname}/imported-by-0.2.0/${name}.jsonl`, 'utf8')
  for (const body of requests.trim().split('\n')) {
    expect((await fetch(`${local.url}/v1/batch`, { method: 'POST', headers, body })).status).toBe(200)
  }
  const wallets = () => Promise.all(['ada', 'bob', 'cy', 'di'].map((id) => wallet(id).get()))
  const before = await wallets()

  const balances =
    'wallet,balance,Expiration Date\nada,100.00,2030-06-30\nbob,-12.50,\ncy,0,2030-06-30\ndi,5,2030-01-31'
  const holds = `wallet,ref,amount,captured,${header}
ada,room,30,,2030-04-01
ada,part,50,40,2030-04-01
ada,old,25,20,2030-03-01
bob,sale,80,80,2030-04-01`
  const { rows, withoutDeadline } = await asJson(importing(balances, holds))
  expect(rows).toEqual({ imported: 0, alreadyImported: 7, skipped: 1, changed: 0, refused: 0 })
  expect(withoutDeadline.map(({ line }) => line)).toEqual([2, 5, ...undatedHolds])
  expect(await succeeds(importing(balances))).toContain('with no deadline, and still without one: 2 rows')

  const changed = await cli(importing(balances.replace('100.00', '101'), holds.replace('50,40', '50,41')))
  expect([changed.code, changed.out]).toEqual([1, expect.stringContaining('0 imported, 5 already imported')])
  expect(await wallets()).toEqual(before)
})

describe('a past sale leaves funds that expire alone', () => {
  const sale = (row: string) => `wallet,ref,amount,captured,expiresAt\nada,sale,${row}`
  test.each([
    ['finished', '30,30,', 0n],
    ['lapsed', `45,30,${at(-DAY)}`, 0n],
    ['partly captured', '45,30,', 1500n],
  ])('when it is %s, and its refund lasts', async (_, row, held) => {
    await succeeds(importing(FILE, sale(row)))
    expect(await wallet('ada').get()).toMatchObject({ balance: 7000n, held, expiring: [lot(1, 2000n)] })
    await local.clock.advance(2 * DAY)
    expect(unwrap(await wallet('ada').refund('sale', { amount: 3000n })).wallet).toMatchObject({ balance: 8000n })
  })

  test('that the wallet had before the import', async () => {
    unwrap(await wallet('ada').credit({ amount: 2000n, account: 'promotions', expiresAt: at(DAY) }))
    await succeeds(importing('wallet,balance\nada,0', sale('30,30,')))
    expect(await wallet('ada').get()).toMatchObject({ balance: 2000n, expiring: [lot(1, 2000n)] })
  })

  test('or is refused, if only they could cover its rest', async () => {
    await succeeds(importing(FILE))
    const { code, err } = await cli(importing(FILE, sale('90,30,')))
    expect([code, err]).toEqual([1, expect.stringMatching(/is 10.00 short.* takes only funds that last/)])
    expect(await wallet('ada').get()).toMatchObject({ balance: 7000n, held: 0n, expiring: [lot(1, 2000n)] })
  })
})

describe("holds that a new wallet's rows can't cover", () => {
  const holds = (rows: string) => `wallet,ref,amount,captured\n${rows}`
  test.each([
    ['ada,room,71,', "line 2: The holds of ada come to 71.00, above the 70.00 of its balance that hasn't expired."],
    ['cy,room,1,', 'line 2: The holds of cy come to 1.00, above the 0.00'],
    ['ada,a,60,30\nada,b,22,1', 'line 3: The partly captured holds of ada need 51.00, and only 50.00 lasts.'],
    ['bob,a,2,1', 'line 2: The partly captured holds of bob need 1.00, and only 0.00 lasts.'],
  ])('are refused before anything is written, in a dry run too: %j', async (rows, cause) => {
    await refuses([...importing(FILE, holds(rows)), '--dry-run'], cause)
    await refuses(importing(FILE, holds(rows)), cause)
    expect(await everyWallet()).toMatchObject([{ version: 0 }, { version: 0 }, { version: 0 }])
  })

  test('leave out those that just fit', async () => {
    await succeeds(importing(FILE, holds('ada,part,80,30\nada,room,20,')))
    expect(await wallet('ada').get()).toMatchObject({ balance: 7000n, held: 7000n })
  })
})

test('an open hold takes what expires first, and gives it back under its deadline', async () => {
  await succeeds(importing(FILE, 'wallet,ref,amount\nada,room,30'))
  expect((await wallet('ada').get()).expiring).toBeUndefined()
  expect(unwrap(await wallet('ada').release('room')).wallet.expiring).toEqual([lot(1, 2000n)])
})
