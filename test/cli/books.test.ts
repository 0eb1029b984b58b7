import { parse } from 'csv-parse/sync'
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { presentProblem } from '../../shared/contract/present.js'
import { entryKey } from '../../shared/store/format/keys.js'
import { refuse } from '../../shared/wallets/refusal.js'
import type { Rig } from '../audit/rig.js'
import { ok } from '../support/index.js'
import { londonInApril, moveTo } from './march.js'
import { asJson, cli, fails, succeeds } from './run.js'

let rig: Rig
beforeEach(async () => {
  rig = await londonInApril()
})
afterEach(() => rig.earmark.stop())

const verb = (...args: string[]) => [...args, '--url', rig.earmark.url]
const MARCH = ['--from', '2030-03-01', '--through', '2030-03-31']

describe('statement', () => {
  const of = (wallet: string, ...more: string[]) => verb('statement', 'gbp', wallet, ...more)

  test('runs by booking day, so a backdated entry stands where it was booked', async () => {
    expect(await succeeds(of('ada', ...MARCH))).toBe(`\
gbp/ada (GBP) from 2030-03-01 through 2030-03-31 (Europe/London), with 2 entries
  day         seq  type             amount  balance  reference  ref
  2030-03-01       opening                   100.00
  2030-03-10    5  wallet.credited   50.00   150.00  pay_2
  2030-03-15    3  hold.captured    -14.99   135.01  pay_1      room
  2030-03-31       closing                   135.01
No period is closed, so this is not final: postings can still change it.
`)
  })

  test('shows what is owed, and its collection', async () => {
    expect(await succeeds(of('cy', '--from', '2030-03-01'))).toContain(`\
  day         seq  type              amount  balance  owed change  owed  reference  ref
  2030-03-01       opening                      0.00               0.00
  2030-03-15    1  wallet.credited     1.00     1.00               0.00
  2030-03-15    2  wallet.charged     -1.00     0.00         2.50  2.50
  2030-04-02    3  wallet.credited    10.00    10.00               2.50
  2030-04-02    4  wallet.collected   -2.50     7.50        -2.50  0.00
  2030-04-02       closing                      7.50               0.00
`)
    expect(await succeeds(of('cy', '--from', '2030-03-20', '--through', '2030-03-21'))).toMatch(/closing +0.00 +2.50\n/)
  })

  test('in JSON has no balance but those by booking day', async () => {
    await ok(rig.earmark.closePeriod('2030-03-31', 'gbp'))
    const { entries, ...head } = await asJson(of('ada', ...MARCH))
    expect(head).toEqual({
      ...{ ledger: 'gbp', wallet: 'ada', unit: 'GBP', exponent: 2, timeZone: 'Europe/London' },
      ...{ from: '2030-03-01', through: '2030-03-31', final: true, closedThrough: '2030-03-31' },
      opening: { balance: '10000', owed: '0' },
      closing: { balance: '13501', owed: '0' },
    })
    expect(entries[1]).toEqual({
      ...{ bookedOn: '2030-03-15', seq: 3, at: '2030-03-15T12:00:00.000Z', type: 'hold.captured', amount: '1499' },
      ...{ reference: 'pay_1', ref: 'room' },
      change: { balance: '-1499', owed: '0' },
      running: { balance: '13501', owed: '0' },
    })
  })

  test("is by default of the month so far, in the ledger's zone", async () => {
    await moveTo(rig, '2030-04-30T23:30Z')
    expect(await asJson(of('ada'))).toMatchObject({ from: '2030-05-01', through: '2030-05-01', entries: [] })
    expect(await asJson(of('ada', '--through', '2030-04-20'))).toMatchObject({
      from: '2030-04-01',
      entries: [{ bookedOn: '2030-04-01', at: '2030-03-31T23:30:00.000Z' }],
    })
  })

  test('sorts across pages', async () => {
    const credit = (n: number) =>
      rig.earmark
        .wallet('eve', 'gbp')
        .command('credit', { amount: '1', key: `k${n}`, bookedOn: `2030-03-${30 - (n % 9)}` })
    await rig.earmark.runAll(Array.from({ length: 1010 }, (_, n) => credit(n)))
    const { entries, closing } = await asJson(of('eve', ...MARCH))
    expect(entries).toEqual(entries.toSorted((a, b) => a.bookedOn.localeCompare(b.bookedOn) || a.seq - b.seq))
    expect([entries.at(-1).running, closing.balance]).toEqual([closing, '1010'])
  })

  test('says what to do when the API runs out of time', async () => {
    const problem = presentProblem(refuse('TRY_AGAIN'))
    const send = fetch
    const sent = vi
      .spyOn(globalThis, 'fetch')
      .mockImplementation(async (url, request) =>
        `${url}`.includes('/statement') ? Response.json(problem, { status: problem.status }) : send(url, request),
      )
    onTestFinished(() => sent.mockRestore())
    await fails(of('ada'), 4, 'give a later --from')
  })

  test('says so when the wallet, the ledger, the days or the token are not what was meant', async () => {
    expect(await cli(of('Ada'))).toMatchObject({ code: 0, err: expect.stringContaining('never been written') })
    await fails(of('a b'), 2, "A wallet's id must be 1 to 128 of")
    await fails(verb('statement', 'GBP', 'ada'), 2, 'Use one of: usd, points, stock, gbp.')
    await fails(of('ada', '--from', '2030-03-02', '--through', '2030-03-01'), 2, 'Swap them')
    await fails(of('ada', '--from', '2030-04-03'), 2, '--from 2030-04-03 is after today, 2030-04-02 (Europe/London).')
    const own = await rig.earmark.runtime.tokens.issue('ada', ['earmark/self'])
    await fails(of('ada', '--token', own), 3, 'earmark/read')
  })
})

describe('balances', () => {
  const march = (...more: string[]) => verb('balances', '--through', '2030-03-31', ...more)

  test('lists each wallet by booking day, and totals the sides apart', async () => {
    expect(await succeeds(march('--ledger', 'gbp'))).toBe(`\
gbp (GBP) through 2030-03-31 (Europe/London)
  wallet       in credit  in debit  owed
  ada             135.01
  bob                        30.00
  cy                0.00            2.50
  dee               3.00
  all wallets     138.01     30.00  2.50
In credit: 138.01 in 2 wallets. In debit: 30.00 in 1 wallet. Owed: 2.50.
No period is closed, so this is not final: postings can still change it.
`)
  })

  test('is final once the period is closed, and lists a wallet once though it then scans twice', async () => {
    await ok(rig.earmark.closePeriod('2030-02-28', 'gbp'))
    expect(await asJson(verb('balances', '--through', '2030-02-28'))).toEqual({
      through: '2030-02-28',
      ledgers: [
        {
          ...{ ledger: 'gbp', unit: 'GBP', exponent: 2, timeZone: 'Europe/London' },
          ...{ final: true, closedThrough: '2030-02-28', balance: '9300', owed: '0' },
          inCredit: { count: 1, total: '10000' },
          inDebit: { count: 1, total: '-700' },
          wallets: [
            { wallet: 'ada', balance: '10000', owed: '0' },
            { wallet: 'dee', balance: '-700', owed: '0' },
          ],
        },
        expect.objectContaining({ ledger: 'points', timeZone: 'UTC', final: false, wallets: [] }),
      ],
    })
  })

  test('in CSV keeps ids from being formulas, and has its totals on stderr', async () => {
    await ok(rig.earmark.wallet('=A1', 'gbp').credit('5', { bookedOn: '2030-03-01' }))
    const { out, err } = await cli(march('--format', 'csv', '--bom'))
    expect(out).toMatch(/^\uFEFF"through"/)
    expect(out).toContain('"2030-03-31","gbp","bob",-30.00,0.00,30.00,0.00,-3000,0,"GBP","Europe/London","false"\r\n')
    const wallets = parse(out, { columns: true, bom: true }).map(({ ledger, wallet }) => `${ledger}/${wallet}`)
    expect(wallets).toEqual(["gbp/'=A1", 'gbp/ada', 'gbp/bob', 'gbp/cy', 'gbp/dee', 'points/ada'])
    expect(err).toMatch(/In credit: 138.06 in 3 wallets.*\n.*not final/)
  })

  test('refuses wrong options, and exits with 1 on books that are out', async () => {
    await fails(march('--ledger', 'GBP'), 2, 'Those that have are: gbp, points.')
    await fails(march('--bom'), 2, 'Pass --format csv')
    await fails(verb('balances'), 2, '--through')
    await rig.edit(entryKey({ ledger: 'gbp', id: 'ada' }, 1), (data) => data.legs.pop())
    expect(await cli(march())).toMatchObject({ code: 1, err: expect.stringContaining("gbp don't balance") })
    await succeeds(march('--ledger', 'points'))
  })
})

describe('trial-balance', () => {
  const gbp = (...days: string[]) => verb('trial-balance', '--ledger', 'gbp', ...days)

  test('with --from has the opening, the movements and the closing', async () => {
    expect(await succeeds(gbp(...MARCH))).toBe(`\
gbp (GBP) from 2030-03-01 through 2030-03-31 (Europe/London), with 6 entries
  account            opening debit  opening credit  debits  credits  closing debit  closing credit
  cash                      100.00                   61.00     0.00         161.00
  receivable                                  0.00    2.50     0.00           2.50
  settlement                                  7.00    0.00    48.49                          55.49
  all wallets                                        45.99    61.00
  wallets in credit                         100.00                                          138.01
  wallets in debit            7.00                                           30.00
  total                     107.00          107.00  109.49   109.49         193.50          193.50
The accounts sum to 0.00. Owed: 2.50.
No period is closed, so this is not final: postings can still change it.
`)
    const { from, ledgers } = await asJson(gbp(...MARCH))
    const [february] = (await asJson(gbp('--through', '2030-02-28'))).ledgers
    expect([from, ledgers]).toMatchObject([
      '2030-03-01',
      [{ entries: 8, periodEntries: 6, openingWallets: february.wallets }],
    ])
    expect(ledgers[0].accounts.at(-1)).toEqual({
      ...{ account: 'wallet:*', total: '10801' },
      ...{ opening: '9300', debits: '4599', credits: '6100', closing: '10801' },
    })
    await fails(gbp('--from', '2030-04-01', '--through', '2030-03-31'), 2, 'Swap them')
  })

  test('without it shows the sides apart, and still nets them as wallet:* in JSON', async () => {
    const march = gbp('--through', '2030-03-31')
    expect(await succeeds(march)).toMatch(/wallets in credit {10}138.01\n {2}wallets in debit {4}30.00\n/)
    const [{ accounts, wallets, timeZone }] = (await asJson(march)).ledgers
    expect([accounts.at(-1), wallets, timeZone]).toEqual([
      { account: 'wallet:*', total: '10801' },
      { inCredit: { count: 2, total: '13801' }, inDebit: { count: 1, total: '-3000' } },
      'Europe/London',
    ])
  })

  test("counts credit with a deadline as of the day's end in the ledger's zone", async () => {
    const gift = (amount: string) =>
      ok(rig.earmark.wallet('eve', 'gbp').credit(amount, { expiresAt: '2031-01-01T00:00:00Z' }))
    await moveTo(rig, '2030-06-30T22:59:59.999Z')
    await gift('100')
    await moveTo(rig, '2030-06-30T23:00Z')
    await gift('20')
    const expiring = async (day: string) => (await asJson(gbp('--through', day))).ledgers[0].expiring
    expect([await expiring('2030-06-29'), await expiring('2030-06-30'), await expiring('2030-09-01')]).toEqual([
      undefined,
      '100',
      '120',
    ])
  })
})
