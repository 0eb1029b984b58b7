import { marshall } from '@aws-sdk/util-dynamodb'
import { LOCAL_TABLE } from '../../infra/tools/local/create-table.js'
import { cancelled, type Engine, type Front } from '../../infra/tools/local/engine.js'
import { inProcess } from '../../infra/tools/local/sdk.js'
import { keyIn, type WireItem } from '../../infra/tools/local/wire.js'
import { type AuditOptions, audit } from '../../shared/audit/audit.js'
import type { Ledgers } from '../../shared/contract/ledgers.js'
import { systemClock } from '../../shared/runtime/clock.js'
import { Deadline } from '../../shared/runtime/deadline.js'
import { createClient } from '../../shared/store/dynamo/client.js'
import { type Key, nameOf } from '../../shared/store/format/keys.js'
import { createStore } from '../../shared/store/store.js'
import { at, type Earmark, HOUR, type Json, ok, startEarmark } from '../support/index.js'

/** Stands before the engine to count calls, to run something between two of them, and to hide writes from readers. */
class Tap implements Front {
  calls = 0
  before?: (operation: string) => Promise<void>
  /** Items that a committed transaction has written, which plain reads still see as they were. */
  readonly lagging = new Map<string, WireItem | undefined>()
  lags?: (key: Key) => boolean

  constructor(readonly engine: Engine) {}

  async call(operation: string, request: Json): Promise<object> {
    this.calls++
    if (operation === 'TransactWriteItems' && this.lags) {
      for (const { Put, Delete } of request.TransactItems) {
        const key = (Put ?? Delete) && keyIn(Put?.Item ?? Delete.Key)
        if (key && this.lags(key))
          this.lagging.set(nameOf(key), this.engine.get({ TableName: LOCAL_TABLE, Key: marshall(key) }))
      }
    }
    return this.engine.call(operation, request)
  }

  /** The auditor's view. A transactional read that meets a lagging item is cancelled once, and the item catches up. */
  async read(operation: string, request: Json): Promise<object> {
    await this.before?.(operation)
    if (operation === 'TransactGetItems') {
      const met = request.TransactItems.filter(({ Get }: Json) => this.lagging.delete(nameOf(keyIn(Get.Key))))
      if (met.length > 0) throw cancelled([{ Code: 'TransactionConflict' }])
    }
    const asItWas = (item?: WireItem) => {
      const name = item ? nameOf(keyIn(item)) : ''
      return this.lagging.has(name) ? this.lagging.get(name) : item
    }
    const all = (items: WireItem[]) => items.map(asItWas).filter(Boolean)
    const reply: Json = await this.call(operation, request)
    if (operation === 'GetItem') return { Item: asItWas(reply.Item) }
    if (operation === 'BatchGetItem') return { Responses: { [LOCAL_TABLE]: all(reply.Responses[LOCAL_TABLE]) } }
    if (operation !== 'Scan') return reply.Items ? { ...reply, Items: all(reply.Items) } : reply
    // A row whose removal is lagging is still there.
    const removed = [...this.lagging.values()].filter(
      (item) => item && !this.engine.get({ TableName: LOCAL_TABLE, Key: marshall(keyIn(item)) }),
    )
    return { ...reply, Items: [...all(reply.Items), ...(request.ExclusiveStartKey ? [] : removed)] }
  }
}

/** A runtime whose table a test can audit, and damage. */
export class Rig {
  /** Smaller pages than the auditor asks for, so that a small table takes many calls to scan. */
  scanPage = 1000

  constructor(
    readonly earmark: Earmark,
    readonly tap: Tap,
  ) {}

  repository(ledgers: Ledgers = {}) {
    const front = {
      call: (operation: string, request: object) =>
        this.tap.read(operation, operation === 'Scan' ? { ...request, Limit: this.scanPage } : request),
    }
    const clock = { ...systemClock, sleep: async () => {} }
    const store = createStore({ client: createClient(inProcess(front)), tableName: LOCAL_TABLE, ledgers })
    return store.forRequest(new Deadline(clock, () => 60_000))
  }

  audit = (options?: AuditOptions, ledgers?: Ledgers) => audit(this.repository(ledgers), options)

  /** Each finding as its code and subject. */
  findings = async () => (await this.audit()).findings.map(({ code, subject }) => `${code} ${subject}`).sort()

  item = (key: Key) => structuredClone(this.tap.engine.get({ TableName: LOCAL_TABLE, Key: marshall(key) })) as WireItem
  put = (item: WireItem) => this.tap.engine.apply([{ table: LOCAL_TABLE, item }])
  remove = (key: Key) => this.tap.engine.apply([{ table: LOCAL_TABLE, item: marshall(key), remove: true }])

  /** Changes an item's content, in its place or as a copy under another key. */
  edit(key: Key, change: (data: Json, item: Json) => unknown, to = key) {
    const item = this.item(key)
    const data = JSON.parse(item.data?.S as string)
    change(data, item)
    return this.put({ ...item, ...marshall(to), data: { S: JSON.stringify(data) } })
  }

  /** Gives a function that puts the whole table back as it is now. */
  async save(): Promise<() => Promise<void>> {
    const scan = async () =>
      ((await this.tap.engine.call('Scan', { TableName: LOCAL_TABLE })) as Json).Items as WireItem[]
    const saved = await scan()
    return async () => {
      for (const item of await scan()) await this.remove(keyIn(item))
      for (const item of saved) await this.put(item)
    }
  }
}

export async function startRig(options?: Parameters<typeof startEarmark>[0]): Promise<Rig> {
  let tap: Tap | undefined
  const wrap = (engine: Engine) => {
    tap = new Tap(engine)
    return tap
  }
  const earmark = await startEarmark({ ...options, wrap })
  return new Rig(earmark, tap as Tap)
}

/** Every type of entry, every state of an order, holds inline and spilled, and keys with no entry. */
export async function fillWithEverything(earmark: Earmark): Promise<void> {
  const ada = earmark.wallet('ada')
  await ok(ada.credit('100000', {}, 'first'))
  await ok(ada.hold('open', '5000', { expiresAt: at(2 * HOUR) }))
  await ok(ada.hold('taken', '3000'))
  await ok(ada.capture('taken', '1000', { final: true }))
  await ok(ada.refund('taken', '400'))
  await earmark.clock(1000)
  await ok(ada.transfer('bob', '700', {}, 'gift'))
  await ok(ada.debit('50', { reference: 'till-7' }))
  await ok(ada.update({ frozen: false }, 'no-op'))
  await ok(earmark.wallet('nobody').update({ frozen: false }, 'no-op'))

  const cy = await earmark.funded('100', 'cy')
  await ok(cy.update({ creditLimit: '50', attributes: { plan: 'pro' } }))
  await ok(cy.hold('brief', '40', { expiresIn: 1 }))
  await ok(cy.hold('over', '10'))
  await ok(cy.adjust('over', { amount: '20' }))
  await ok(cy.capture('over', '30', { overage: true }))
  await ok(cy.release('never'))
  await ok(cy.charge('500'))
  await earmark.clock(5000)
  await ok(cy.capture('brief', '5', { overage: true }))

  const seats = await earmark.funded('100', 'seats', 'stock')
  const long = (n: number) => `${n}`.padEnd(100, '-')
  await earmark.runAll(Array.from({ length: 8 }, (_, n) => seats.command('hold', { ref: long(n), amount: '1' })))
  await ok(seats.hold(SPILLED, '2', { expiresAt: at(HOUR) }))

  const eve = await earmark.funded('1000', 'eve')
  await ok(eve.hold('sale', '1000'))
  await ok(
    eve.settle('sale', {
      payees: [
        { account: 'promotions', percent: '10' },
        { wallet: 'seller', availableAt: at(HOUR) },
      ],
    }),
  )
  await ok(eve.refund('sale', '100'))

  await earmark.funded('50000', 'dee')
  await earmark.funded('9', 'mug', 'stock')
  const basket = { customer: 'dee', reserve: [{ ledger: 'stock', wallet: 'mug', amount: '1' }] }
  await ok(earmark.order('pending').place(basket))
  await earmark.order('approved').approved(basket)
  await ok((await earmark.order('settled').approved(basket)).ship())
  await ok((await earmark.order('released').approved(basket)).cancel())
  await earmark.deliver()
  await ok((await earmark.order('shipped').approved(basket)).ship())
  await ok(earmark.closePeriod('2030-03-01'))
}

/** The ref of a hold of 2 in `stock/seats`, due in an hour, that is too late to fit in its wallet's item. */
export const SPILLED = 'spilled'.padEnd(100, '-')
