import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DAY, type Earmark, HOUR, type Json, MINUTE, START, startEarmark } from '../support/index.js'
import { asJson } from './run.js'

/** Each starts two days before its zone's clocks change. Santiago's change at midnight, and Lord Howe's by half an hour. */
const SEASONS = [
  ['Europe/London', '2030-03-29'],
  ['Europe/London', '2030-10-25'],
  ['America/Los_Angeles', '2030-11-01'],
  ['America/Santiago', '2030-09-06'],
  ['Australia/Lord_Howe', '2030-04-05'],
  ['UTC', '2030-03-29'],
] as const

const WALLETS = ['ada', 'bob', 'cy']
const ACTIONS = ['credit', 'gift', 'debit', 'charge', 'transfer', 'sale', 'refund', 'limit', 'sweep'] as const

const step = fc.record({
  action: fc.constantFrom(...ACTIONS),
  wallet: fc.nat(WALLETS.length - 1),
  amount: fc.integer({ min: 10, max: 900 }),
  halfHoursLater: fc.nat(16),
  daysBack: fc.option(fc.integer({ min: 1, max: 4 }), { nil: undefined, freq: 2 }),
})
type Step = typeof step extends fc.Arbitrary<infer Each> ? Each : never

const plusDays = (day: string, days: number) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10)
const dayIn = (timeZone: string, time: number) => new Date(time).toLocaleDateString('sv-SE', { timeZone })
const sum = (amounts: (string | number)[]) => amounts.reduce<number>((total, amount) => total + Number(amount), 0)

/** Many of these are refused for want of funds, which is part of the mix. */
async function play(earmark: Earmark, steps: Step[], timeZone: string, firstDay: string): Promise<void> {
  let now = Date.parse(firstDay)
  await earmark.funded('1500', 'ada')
  const sales: { wallet: string; ref: string }[] = []
  for (const [at, { action, halfHoursLater, daysBack, ...rest }] of steps.entries()) {
    now += halfHoursLater * 30 * MINUTE
    await earmark.clock(now - START)
    const [id, other] = [WALLETS[rest.wallet], WALLETS[(rest.wallet + 1) % WALLETS.length]]
    const [wallet, amount] = [earmark.wallet(id), `${rest.amount}`]
    const dated = { bookedOn: daysBack && plusDays(dayIn(timeZone, now), -daysBack) }
    const soon = new Date(now + 9 * HOUR).toISOString()
    const sale = sales.at(-1) ?? { wallet: id, ref: 'none' }
    const reply = await {
      credit: () => wallet.credit(`${3 * rest.amount}`, dated),
      gift: () => wallet.credit(amount, { ...dated, expiresAt: soon }),
      debit: () => wallet.debit(amount, dated),
      charge: () => wallet.charge(amount, dated),
      transfer: () => wallet.transfer(other, amount, dated),
      async sale() {
        sales.push({ wallet: id, ref: `sale${at}` })
        await wallet.hold(`sale${at}`, amount)
        const seller = { wallet: other, availableAt: at % 2 ? soon : undefined }
        return wallet.settle(`sale${at}`, { ...dated, payees: [{ account: 'fees', percent: '10' }, seller] })
      },
      refund: () => earmark.wallet(sale.wallet).refund(sale.ref, '10', dated),
      limit: () => wallet.update({ creditLimit: amount }),
      sweep: async () => ({ status: 200, body: await earmark.sweep() }),
    }[action]()
    expect([200, 201, 404, 409, 422], JSON.stringify(reply.body)).toContain(reply.status)
  }
}

/** From the legs alone, with none of the code under test. */
function bookedThrough(entries: Json[], wallet: string, day: string) {
  const legs = entries.flatMap(({ legs = [], bookedOn }) => (bookedOn <= day ? legs : []))
  const net = (account: string, plus: string) =>
    sum(legs.filter((leg) => leg.account === account).map(({ side, amount }) => (side === plus ? amount : -amount)))
  return { balance: `${net(`wallet:${wallet}`, 'credit')}`, owed: `${net('receivable', 'debit')}` }
}

function sidesOf(figures: { balance: string }[]) {
  const side = (sign: number) => {
    const balances = figures.map(({ balance }) => balance).filter((balance) => Math.sign(Number(balance)) === sign)
    return { count: balances.length, total: `${sum(balances)}` }
  }
  return { inCredit: side(1), inDebit: side(-1) }
}

const NOTHING = { balance: '0', owed: '0' }

async function expectAgreement(earmark: Earmark, timeZone: string, from: string, through: string): Promise<void> {
  const run = (...args: string[]) => asJson([...args, '--through', through, '--url', earmark.url])
  const [books] = (await run('trial-balance', '--from', from)).ledgers
  const [balances] = (await run('balances')).ledgers
  const statements: Json[] = []

  for (const wallet of WALLETS) {
    const statement = await run('statement', 'usd', wallet, '--from', from)
    const entries = await earmark.wallet(wallet).entries()
    statements.push(statement)
    expect(statement.opening).toEqual(bookedThrough(entries, wallet, plusDays(from, -1)))
    expect(statement.closing).toEqual(bookedThrough(entries, wallet, through))
    expect(statement.entries.at(-1)?.running ?? statement.opening).toEqual(statement.closing)
    for (const [day, running] of new Map<string, Json>(
      statement.entries.map((row: Json) => [row.bookedOn, row.running]),
    )) {
      expect(running, day).toEqual(bookedThrough(entries, wallet, day))
    }
    expect(balances.wallets.find((row: Json) => row.wallet === wallet) ?? NOTHING).toMatchObject(statement.closing)
  }

  const [openings, closings] = ['opening', 'closing'].map((end) => statements.map((statement) => statement[end]))
  const account = (name: string) =>
    books.accounts.find((row: Json) => row.account === name) ?? { opening: 0, closing: 0 }
  for (const [end, figures] of Object.entries({ opening: openings, closing: closings })) {
    expect(sum([account('wallet:*')[end]])).toBe(sum(figures.map(({ balance }) => balance)))
    expect(sum([account('receivable')[end], ...figures.map(({ owed }) => owed)])).toBe(0)
  }
  expect(books).toMatchObject({
    timeZone,
    sum: '0',
    periodEntries: sum(statements.map(({ entries }) => entries.length)),
    openingWallets: sidesOf(openings),
    wallets: sidesOf(closings),
  })
  expect(balances).toMatchObject({ ...books.wallets, owed: books.owed, balance: `${account('wallet:*').closing}` })
}

test('statements, balances and the trial balance agree, whatever is backdated', async () => {
  const periods = fc.array(fc.tuple(fc.integer({ min: -2, max: 5 }), fc.nat(3)), { minLength: 2, maxLength: 2 })
  const steps = fc.array(step, { minLength: 30, maxLength: 40 })
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...SEASONS), steps, periods, async ([timeZone, firstDay], all, spans) => {
      const usd = { unit: 'USD', exponent: 2, timeZone, accounts: ['fees'] }
      const earmark = await startEarmark({ config: { ledgers: { usd } } })
      try {
        await play(earmark, all, timeZone, firstDay)
        for (const [start, length] of spans) {
          await expectAgreement(earmark, timeZone, plusDays(firstDay, start), plusDays(firstDay, start + length))
        }
      } finally {
        await earmark.stop()
      }
    }),
    { numRuns: 6 },
  )
})
