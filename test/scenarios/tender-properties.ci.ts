import fc from 'fast-check'
import { beforeAll, expect, test } from 'vitest'
import { CONFIG, FAR, queueEvent, walletPath } from '../bench/requests.js'
import { createRig } from '../bench/rig.js'

// The real handlers over a table in memory. Each run has wallets of its own.

const ACCOUNTS = ['fees', 'tax', 'card']
const WALLETS = { tenders: ['promo', 'gift', 'ada'], sellers: ['sam', 'tess'] }
const MINUTE = 60_000

const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 })
const small = fc.integer({ min: 1, max: 40 })
const percent = fc.integer({ min: 0, max: 250_000 }).map((each) => `${each / 10_000}`)
const step = (op: string, weight: number, fields: object) => ({
  weight,
  arbitrary: fc.record({ op: fc.constant(op), ...fields }),
})
const stories = fc.record({
  total: fc.integer({ min: 30, max: 150 }),
  funds: fc.record({ expiring: small, promo: small, gift: small, ada: small }),
  max: maybe(small),
  onCard: fc.boolean(),
  steps: fc.array(
    fc.oneof(
      step('shipment', 5, {
        amount: small,
        fees: fc.tuple(percent, percent, percent),
        sellers: fc.shuffledSubarray(WALLETS.sellers),
        availableIn: maybe(fc.constant(120)),
      }),
      step('amendment', 2, { by: fc.integer({ min: -30, max: 30 }) }),
      step('refund', 5, {
        amount: fc.integer({ min: 1, max: 20 }),
        shipment: maybe(fc.nat()),
        keepFees: fc.boolean(),
        to: maybe(fc.nat()),
      }),
      step('charge', 1, { amount: small, wallet: fc.constantFrom('gift', ...WALLETS.sellers) }),
      step('payout', 1, { wallet: fc.constantFrom(...WALLETS.sellers) }),
      step('wait', 1, {}),
    ),
    { minLength: 4, maxLength: 14, size: 'max' },
  ),
})

let rig
let serial = 0
beforeAll(async () => {
  rig = await createRig(undefined, { ...CONFIG, ledgers: { usd: { unit: 'USD', exponent: 2, accounts: ACCOUNTS } } })
})

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0)
const netOf = (entries, account: string) =>
  sum(
    entries.flatMap(({ legs = [] }) =>
      legs.filter((leg) => leg.account === account).map(({ side, amount }) => (side === 'credit' ? 1 : -1) * amount),
    ),
  )

/** One order, and the wallets that pay it and are paid by it. */
class Sale {
  readonly id = `o${serial++}`
  readonly shipments: string[] = []
  /** What each wallet has lost to commands that are none of the order's. */
  readonly lost = { promo: 0, gift: 0, ada: 0, sam: 0, tess: 0 }
  order
  refusal?: string

  wallet = (name: string) => `${this.id}-${name}`
  read = (name: string) => rig.setup.ok('GET', walletPath(this.wallet(name)))
  on = (name: string, op: string, body: object) =>
    rig.setup.ok('POST', `${walletPath(this.wallet(name))}/${op}`, body, `k${serial++}`)

  async entries(names = Object.keys(this.lost)) {
    const pages = names.map((name) => rig.setup.ok('GET', `${walletPath(this.wallet(name))}/entries?limit=1000`))
    return (await Promise.all(pages)).flatMap(({ data }) => data)
  }

  /** Says whether the order took the step. */
  async send(method: string, path: string, body: object, scope?: string): Promise<boolean> {
    const reply = await rig.setup.send(method, `/v1/orders/${this.id}${path}`, body, undefined, scope)
    expect(reply.status).toBeLessThan(500)
    this.refusal = reply.body.code
    if (this.refusal) return false
    this.order = reply.body
    await rig.setup.receive(queueEvent('SettleOnShipped', [{ id: this.id }]))
    return true
  }

  place(total: number, tenders?: object[]) {
    const basket = { customer: this.wallet('ada'), ledger: 'usd', total: `${total}`, shipBy: FAR, approve: true }
    return this.send('PUT', '', { ...basket, tenders })
  }

  /** Gives the deadline of the promotion, which two waits pass. */
  async checkout({ total, funds: { expiring, ...lasting }, max, onCard }): Promise<number> {
    const deadline = rig.time.now() + 3 * MINUTE
    await this.on('promo', 'credit', { amount: `${expiring}`, expiresAt: new Date(deadline).toISOString() })
    for (const name of WALLETS.tenders) await this.on(name, 'credit', { amount: `${lasting[name]}` })
    await rig.setup.ok('PATCH', walletPath(this.wallet('ada')), { creditLimit: '200' })
    const [promo, ...others] = WALLETS.tenders.map((name) => ({ wallet: this.wallet(name) }))
    const tenders = [{ ...promo, max: max?.toString() }, ...others, ...(onCard ? [{ account: 'card' }] : [])]
    expect(await this.place(total, tenders)).toBe(true)
    return deadline
  }

  #bodyOf({ op, amount, fees, sellers, availableIn, by, shipment, keepFees, to }) {
    if (op === 'amendment') return { total: `${Math.max(1, Number(this.order.total) + by)}` }
    const total = `${amount}`
    if (op === 'shipment') {
      const [first, second] = sellers.map((name) => ({ wallet: this.wallet(name), availableIn }))
      const accounts = ['fees', 'tax'].map((account, at) => ({ account, percent: fees[at] }))
      return { total, payees: [...accounts, first, second && { ...second, percent: fees[2] }].filter(Boolean) }
    }
    const { wallet, account } = this.order.tenders?.[to % this.order.tenders.length] ?? {}
    const tenders = wallet || account ? [{ wallet, account, amount: total }] : undefined
    return { total, keepFees, tenders, shipment: this.shipments[shipment % this.shipments.length] }
  }

  async take(step, at: number, scope?: string): Promise<boolean> {
    const { op, wallet } = step
    if (op === 'wait') {
      rig.time.elapsed += 1.5 * MINUTE
      return false
    }
    if (wallet) {
      const amount = step.amount ?? Number((await this.read(wallet)).available)
      if (amount <= 0) return false
      this.lost[wallet] += amount
      return Boolean(await this.on(wallet, op === 'payout' ? 'debit' : op, { amount: `${amount}`, account: 'cash' }))
    }
    const isTaken = await this.send('PUT', `/${op}s/p${at}`, this.#bodyOf(step), scope)
    if (isTaken && op === 'shipment') this.shipments.push(`p${at}`)
    return isTaken
  }

  /** Frees what hasn't shipped, and refunds all that has. */
  async undo(): Promise<void> {
    await this.send('POST', '/cancel', {})
    const { shipped, refunded } = this.order.lines[0]
    if (shipped !== refunded)
      expect(await this.send('PUT', '/refunds/all', { total: `${shipped - refunded}` })).toBe(true)
  }
}

/** Runs a property, which must also have met each of these. */
async function check(wanted: string[], property: (story, met: (what: string, did: unknown) => void) => Promise<void>) {
  const seen = new Set<string>()
  const met = (what: string, did: unknown) => did && seen.add(what)
  await fc.assert(
    fc.asyncProperty(stories, (story) => property(story, met)),
    { seed: 7, numRuns: 25 },
  )
  expect([...seen].sort()).toEqual(wanted.sort())
}

test('once all is refunded, every tender and every payee has exactly its own, less the fees that were kept', () =>
  check(['expired', 'kept fees', 'left owing'], async (story, met) => {
    const sale = new Sale()
    const deadline = await sale.checkout(story)
    for (const [at, step] of story.steps.entries()) {
      const before = step.keepFees && (await sale.entries())
      if (!(await sale.take(step, at)) || !before) continue
      const after = await sale.entries()
      for (const account of ['fees', 'tax']) expect(netOf(after, account)).toBe(netOf(before, account))
    }
    const { shipped = 0, refunded = 0 } = sale.order.tenders[3] ?? {}
    expect(netOf(await sale.entries(), 'card')).toBe(refunded - shipped)
    await sale.undo()

    const entries = await sale.entries()
    const borneBy = (name: string) =>
      entries.filter(
        ({ type, wallet, counterpartyRef }) =>
          type === 'wallet.charged' && counterpartyRef && wallet.id === sale.wallet(name),
      )
    const expiring = deadline > rig.time.now() ? story.funds.expiring : 0
    for (const [name, lost] of Object.entries(sale.lost)) {
      const wallet = await sale.read(name)
      const own = (story.funds[name] ?? 0) + (name === 'promo' ? expiring : 0)
      const borne = sum(borneBy(name).map(({ amount }) => Number(amount)))
      expect([name, wallet.balance - wallet.owed]).toEqual([name, own - lost - borne])
      if (WALLETS.tenders.includes(name)) expect([wallet.held, borne]).toEqual(['0', 0])
      met('left owing', wallet.owed > 0 && borne > 0)
    }
    const lots = expiring ? [{ expiresAt: new Date(deadline).toISOString(), available: `${expiring}` }] : undefined
    expect((await sale.read('promo')).expiring).toEqual(lots)

    const kept = WALLETS.sellers.flatMap(borneBy)
    for (const account of [...ACCOUNTS, 'settlement', 'clearing'])
      expect(netOf(entries, account)).toBe(netOf(kept, account))
    met('kept fees', kept.length > 0)
    met('expired', expiring === 0 && sale.shipments.length > 0)
  }))

test('a payee gets and gives back exactly what it would if one wallet paid', () =>
  check(['hold.adjusted', 'wallet.charged', 'wallet.sent'], async (story, met) => {
    const [sale, plain] = [new Sale(), new Sale()]
    await sale.checkout(story)
    await plain.on('ada', 'credit', { amount: '1000' })
    await plain.place(story.total)
    for (const [at, step] of story.steps.entries())
      if (await sale.take(step, at)) expect(await plain.take(step, at)).toBe(true)

    const seenBy = async (each: Sale) => {
      await each.undo()
      const entries = await each.entries()
      const theirs = JSON.stringify(
        (await each.entries(WALLETS.sellers)).map(({ key: _, ...entry }) => entry),
      ).replaceAll(each.id, 'o')
      return { fees: ['fees', 'tax'].map((account) => netOf(entries, account)), entries: JSON.parse(theirs) }
    }
    const seen = await seenBy(sale)
    expect(seen).toEqual(await seenBy(plain))
    for (const { type, counterpartyRef } of seen.entries)
      met(type, counterpartyRef && /adjusted|charged|sent/.test(type))
  }))

test('earmark/write alone makes no money that can be spent', () =>
  check(['kept fees', 'refused a debt'], async (story, met) => {
    const sale = new Sale()
    await sale.checkout(story)
    const committed = Number(sale.order.tenders[3]?.amount ?? 0)
    for (const [at, step] of story.steps.entries()) {
      const before = await sale.entries()
      const isTaken = await sale.take(step, at, 'earmark/write')
      if (step.wallet) continue
      const after = await sale.entries()
      // All that wallets gain comes from an account or from a debt, so these are all the sources.
      expect(netOf(after, 'receivable')).toBeGreaterThanOrEqual(netOf(before, 'receivable'))
      expect(-netOf(after, 'card')).toBeLessThanOrEqual(committed)
      for (const account of ['fees', 'tax', 'settlement', 'clearing'])
        expect(netOf(after, account)).toBeGreaterThanOrEqual(0)
      const { balance, held, expiring = [] } = await sale.read('promo')
      expect(balance - held - (expiring[0]?.available ?? 0)).toBeLessThanOrEqual(story.funds.promo)

      met(
        'kept fees',
        after.some(({ type, counterpartyRef }) => type === 'wallet.charged' && counterpartyRef),
      )
      met('refused a debt', step.op === 'refund' && !isTaken && sale.refusal === 'INSUFFICIENT_FUNDS')
    }
  }))
