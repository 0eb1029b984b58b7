// Statements of wallets that are often backdated, through the real handlers, against a plain sum of their entries.

import { randomUUID } from 'node:crypto'
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb'
import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { LOCAL_TABLE } from '../../infra/tools/local/create-table.js'
import { indexAfter, packIndex } from '../../shared/store/format/day-runs.js'
import { entryKey, walletKey } from '../../shared/store/format/keys.js'
import { ENTRY } from '../../shared/store/format/wallet-items.js'
import { command, holdIn, times, walletPath } from '../bench/requests.js'
import { createRig } from '../bench/rig.js'

const DAY = 86_400_000

let rig
const fresh = async () => {
  rig = await createRig()
}
const daysAgo = (days) => new Date(rig.time.now() - days * DAY).toISOString().slice(0, 10)
const itemAt = (key) => unmarshall(rig.engine.get({ TableName: LOCAL_TABLE, Key: marshall(key) }))
const dataAt = (key) => JSON.parse(itemAt(key).data)
const edit = (key, fields) =>
  rig.engine.apply([
    { table: LOCAL_TABLE, item: marshall({ ...itemAt(key), data: JSON.stringify({ ...dataAt(key), ...fields }) }) },
  ])

class Subject {
  id = { ledger: 'usd', id: randomUUID() }
  key = walletKey(this.id)
  path = walletPath(this.id.id)

  posting = (op, amount, ago = 0) =>
    command(op, this.id.id, { amount: `${amount}`, key: randomUUID(), bookedOn: ago ? daysAgo(ago) : undefined })

  entries = (after = 0) =>
    times(itemAt(this.key).version - after, (at) => ENTRY.decode(itemAt(entryKey(this.id, after + at + 1))))

  /** Leaves what that release would have: 0.2.0 keeps eight sorted runs, and 0.1.0 none. */
  async runAs(release, commands) {
    const { version } = itemAt(this.key)
    let [lastDay, ...starts] = dataAt(this.key).runs ?? []
    await rig.setup.batch(commands)
    if (release === 'this') return
    for (const { bookedOn, wallet } of this.entries(version)) {
      await edit(entryKey(this.id, wallet.version), { late: undefined, digest: undefined })
      if (!lastDay || bookedOn < lastDay) starts.push(wallet.version)
      lastDay = bookedOn
    }
    await edit(this.key, { late: undefined, runs: release === '0.2.0' ? [lastDay, ...starts.slice(-8)] : undefined })
  }

  page = (via, { from, through }, more = '') =>
    via.ok('GET', `${this.path}/statement?from=${from}&through=${through}${more}`)

  /** Gives how many pages it took. */
  async expectExact(days, limit = 1000, afterFirstPage = async () => {}) {
    const journal = this.entries().filter(({ legs }) => legs)
    const sum = (entries, account, side) =>
      entries
        .flatMap(({ legs }) => legs.filter((leg) => leg.account === account))
        .reduce((total, leg) => total + (leg.side === side ? leg.amount : -leg.amount), 0n)
    const totals = (entries) => ({
      balance: `${sum(entries, `wallet:${this.id.id}`, 'credit')}`,
      owed: `${sum(entries, 'receivable', 'debit')}`,
    })
    const through = journal.filter(({ bookedOn }) => bookedOn <= days.through)
    const expected = {
      opening: totals(journal.filter(({ bookedOn }) => bookedOn < days.from)),
      closing: totals(through),
    }

    const pages = [await this.page(rig.setup, days, `&limit=${limit}`)]
    await afterFirstPage()
    while (pages.at(-1).next)
      pages.push(await this.page(rig.setup, days, `&limit=${limit}&cursor=${pages.at(-1).next}`))
    for (const { opening, closing } of pages) expect({ opening, closing }).toEqual(expected)
    expect(pages.flatMap(({ data }) => data.map(({ seq }) => seq))).toEqual(
      through.filter(({ bookedOn }) => bookedOn >= days.from).map(({ wallet }) => wallet.version),
    )
    return pages.length
  }
}

const between = (a, b) => ({ from: daysAgo(Math.max(a, b)), through: daysAgo(Math.min(a, b)) })

async function opened() {
  const subject = new Subject()
  await rig.setup.batch([subject.posting('credit', 1, 5000)])
  return subject
}

test('any days are exact, however the wallet was backdated and whichever releases wrote it', async () => {
  await fresh()
  const ago = fc.oneof(fc.constant(0), fc.nat(2), fc.nat(12))
  const step = fc.tuple(fc.constantFrom('credit', 'charge', 'release'), fc.integer({ min: 1, max: 999 }), ago)
  const stint = fc.record({
    release: fc.constantFrom('this', 'this', 'this', '0.2.0', '0.1.0'),
    daysLater: fc.nat(2),
    steps: fc.array(step, { minLength: 1, maxLength: 45, size: 'max' }),
  })
  const asking = fc.tuple(fc.integer({ min: -1, max: 14 }), fc.nat(14), fc.integer({ min: 8, max: 60 }))
  const property = fc.asyncProperty(
    fc.array(stint, { minLength: 1, maxLength: 5 }),
    fc.array(asking, { minLength: 3, maxLength: 3 }),
    async (stints, askings) => {
      const subject = await opened()
      const commandOf = ([op, amount, ago]) =>
        op === 'release' ? command(op, subject.id.id, { ref: randomUUID() }) : subject.posting(op, amount, ago)
      for (const { release, daysLater, steps } of stints) {
        rig.time.elapsed += daysLater * DAY
        await subject.runAs(release, steps.map(commandOf))
      }
      const backdate = () => rig.setup.batch(times(5, (at) => subject.posting('credit', 7, 3 * at)))
      for (const [a, b, limit] of askings) await subject.expectExact(between(a, b), limit, backdate)

      // A wallet that is rebuilt from its entries does as well.
      await edit(subject.key, {
        runs: undefined,
        late: undefined,
        ...packIndex(subject.entries().reduce(indexAfter, {})),
      })
      for (const [a, b] of askings) await subject.expectExact(between(a, b))
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 15 })
  await rig.checkBooks()
})

describe('after 4,400 postings on random days of three years', () => {
  let subject
  beforeAll(async () => {
    await fresh()
    subject = new Subject()
    const posting = (at) => subject.posting('credit', at + 1, 1 + Math.floor(rig.time.random() * 1100))
    await rig.setup.batch([subject.posting('credit', 5), ...times(4400, posting), subject.posting('credit', 6)])
  })

  test('statements are exact, and the auditor agrees', async () => {
    for (const days of [between(500, 500), between(30, 0), between(1200, 1090), between(2000, 1500)])
      await subject.expectExact(days, 50)
    await rig.checkBooks()
  })

  test.each([0, 500])('that of the day %i days ago is one page, and reads few of them', async (ago) => {
    const { result, readUnits, roundTrips } = await rig.measure(() => subject.page(rig, between(ago, ago)))
    expect(result.next).toBeNull()
    // Reading them all would take about 600 units.
    expect(readUnits).toBeLessThan(200)
    expect(roundTrips).toBeLessThanOrEqual(16)
  })
})

describe('after huge postings on the days of 27 years, with a few for today among them', () => {
  let subject
  beforeAll(async () => {
    await fresh()
    subject = new Subject()
    const posting = (at) => subject.posting('credit', 10n ** 25n + BigInt(at), at % 150 && 1 + ((at * 7919) % 9973))
    await rig.setup.batch(times(5200, posting))
  })

  test('a digest that would be too large keeps no sums, and statements are still exact', async () => {
    const { digest } = subject.entries().find(({ late }) => late?.[0] === 4096)
    expect(Object.keys(digest)).toEqual(['covers', 'uncovered'])
    await subject.expectExact(between(5000, 4900), 20)
  })

  test('a page that has passed over many ends early, and the next misses nothing', async () => {
    expect(await subject.expectExact(between(300, 0))).toBe(2)
  })
})

test('a statement costs about the same after 300 nights with a late charge as after 20', async () => {
  await fresh()
  const subject = await opened()
  const first = between(0, -2)
  const costs = []
  for (const nights of [20, 280]) {
    for (let night = 0; night < nights; night++) {
      rig.time.elapsed += DAY
      await rig.setup.batch([subject.posting('credit', 9), subject.posting('debit', 4, 1)])
    }
    await subject.expectExact(first)
    costs.push((await rig.measure(() => subject.page(rig, first))).readUnits)
  }
  expect(costs[1]).toBeLessThan(2 * costs[0])
})

describe('a late entry', () => {
  beforeAll(fresh)

  async function withLate(count) {
    const subject = new Subject()
    await rig.setup.batch([subject.posting('credit', 10 ** 6), ...times(count, () => subject.posting('credit', 1, 1))])
    return subject
  }
  async function costOf(commands) {
    const { roundTrips, writeUnits } = await rig.measure(() => rig.batch(commands))
    return { roundTrips, writeUnits }
  }

  test('takes the units of any backdated one, and one in 16 takes a round trip more', async () => {
    const subject = await withLate(13)
    await costOf([subject.posting('credit', 1)])
    const costs = []
    for (const ago of [1, 1, 1, 1, 0]) costs.push(await costOf([subject.posting('credit', 1, ago)]))
    expect(costs.map(({ roundTrips }) => roundTrips)).toEqual([2, 2, 3, 2, 2])
    expect(costs.map(({ writeUnits }) => writeUnits)).toEqual([8, 8, 8, 8, 6])
  })

  test("leaves its wallet's item within a kilobyte, however many holds are open", async () => {
    const subject = await withLate(31)
    await rig.setup.batch(times(30, () => holdIn(subject.id.id)))
    expect(await costOf([subject.posting('credit', 1)])).toMatchObject({ writeUnits: 6 })
  })

  test('is accepted when an earlier one is lost, and the statement says what is missing', async () => {
    const subject = await withLate(15)
    await rig.engine.apply([{ table: LOCAL_TABLE, item: marshall(entryKey(subject.id, 9)), remove: true }])
    await rig.setup.batch([subject.posting('credit', 1, 1)])
    const { from, through } = between(1, 1)
    const { status, body } = await rig.setup.send('GET', `${subject.path}/statement?from=${from}&through=${through}`)
    expect([status, body.detail]).toEqual([500, expect.stringContaining('is missing')])
  })
})
