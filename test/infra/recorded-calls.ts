import { AsyncLocalStorage } from 'node:async_hooks'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, vi } from 'vitest'
import { ledgerKey, walletKey } from '../../shared/store/format/keys.js'
import { at, DAY, ok, SECOND, START, startEarmark } from '../support/index.js'

// Takes each real handler through every kind of call that it makes to AWS, and notes what IAM would be asked.

const running = vi.hoisted(() => ({ handler: undefined }))
running.handler = new AsyncLocalStorage()

vi.mock('../../infra/tools/local/lambda.js', async (original) => {
  const { lambda } = await original()
  return {
    lambda: (name, create) => {
      const invoke = lambda(name, create)
      return (event) => running.handler.run(name, invoke, event)
    },
  }
})

export interface Call {
  readonly handler: string
  readonly action: string
  /** `table`, `index/NAME`, `bus` or `dead letters`. */
  readonly on: string
  /** The start of the partition key, such as `ticket`. */
  readonly kind?: string
}

const PARTS = {
  Put: 'PutItem',
  Delete: 'DeleteItem',
  Update: 'UpdateItem',
  Get: 'GetItem',
  ConditionCheck: 'ConditionCheckItem',
}

/** IAM judges a transaction by its parts. */
function tableCalls(operation: string, request) {
  if (request.TransactItems) {
    return request.TransactItems.flatMap(Object.entries).flatMap(([part, input]) => tableCalls(PARTS[part], input))
  }
  const partition = (request.Item ?? request.Key)?.pk ?? request.ExpressionAttributeValues?.[':partition']
  const on = request.IndexName ? `index/${request.IndexName}` : 'table'
  return [{ action: `dynamodb:${operation}`, on, kind: partition?.S.split('#')[0] }]
}

const unit = { unit: 'unit', exponent: 0 }
const receiver = (op: string, fields: object) => ({
  name: op,
  pattern: { 'detail-type': [op] },
  command: { op, ledger: '$.detail.ledger', wallet: 'ada', ...fields },
})
const config = {
  ledgers: { usd: unit, points: unit },
  receivers: [receiver('credit', { amount: '1', key: '$.id' }), receiver('settle', { ref: '$.detail.ref' })],
}

const wire = ({ pk, sk }) => ({ pk: { S: pk }, sk: { S: sk } })

async function startRecording(calls: Call[], data: string, time: number) {
  let engine
  const note = (made) => {
    const handler = running.handler.getStore()
    if (handler) calls.push(...made.map((call) => ({ handler, ...call })))
  }
  const noting = (front, callsOf) => {
    const call = front.call.bind(front)
    return (operation, request) => {
      note(callsOf(operation, request))
      return call(operation, request)
    }
  }
  const wrap = (given) => {
    engine = given
    return { call: noting(engine, tableCalls) }
  }
  // With no room in the wallet, every hold has a row to query and delete.
  const earmark = await startEarmark({ config, data, wrap, inlineRoom: 0 }, time)
  const { bus, queue } = earmark.runtime.cloud
  bus.call = noting(bus, (operation) => [{ action: `events:${operation}`, on: 'bus' }])
  queue.call = noting(queue, (operation) => [{ action: `sqs:${operation}`, on: 'dead letters' }])

  const write = (part) => engine.call('TransactWriteItems', { TransactItems: [part] })
  const TableName = 'earmark'
  return {
    earmark,
    /** Leaves on Ada's wallet the mark that a crowd would, so that a lone caller queues. */
    async markCrowded() {
      const Key = wire(walletKey({ ledger: 'usd', id: 'ada' }))
      const { Item } = await engine.call('GetItem', { TableName, Key })
      const crowd = { at: START + time, through: 0, credit: 3 }
      const data = { S: JSON.stringify({ ...JSON.parse(Item.data.S), crowd }) }
      await write({ Put: { TableName, Item: { ...Item, data } } })
    },
    /** As in a table that was written before ledgers had items. */
    forgetUnit: () => write({ Delete: { TableName, Key: wire(ledgerKey('usd')) } }),
  }
}

async function ordinaryDay({ earmark, markCrowded, forgetUnit }) {
  const ada = await earmark.funded('100000')
  for (const ref of ['settled', 'heard']) await ok(ada.hold(ref, '1'), 201)
  await ok(ada.hold('lapsing', '1', { expiresIn: 60 }), 201)
  await ok(ada.settle('settled'))
  await ok(ada.transfer('bob', '1'))
  await ok(earmark.closePeriod(at(-2 * DAY).slice(0, 10)))
  await ok((await earmark.order('shipped').approved()).ship())
  await ok((await earmark.order('cancelled').approved()).cancel())
  await earmark.order('overdue').approved()
  // An answer that writes nothing is confirmed by a transactional read.
  await earmark.batch(
    [ada.command('debit', { amount: '999999', key: 'a' }), ada.command('release', { ref: 'none' })],
    true,
  )

  // A repeat writes nothing, so a commit that it shares only checks its hold.
  await ok(earmark.batch([ada.command('settle', { ref: 'settled' }), ada.command('credit', { amount: '1', key: 'b' })]))

  const lists = ['ledgers/usd/wallets', 'orders?customer=ada', 'orders?open=true', 'orders/shipped/history']
  lists.push('orders?reference=r', 'ledgers/usd/entries?reference=r', 'ledgers/usd/wallets/ada/holds/heard/entries')
  lists.push('ledgers/usd/wallets/ada/statement?from=2030-01-01&through=2030-12-31')
  for (const list of lists) await earmark.list(`/v1/${list}`)
  await Promise.all([ada.snapshot(), ada.holds(), ada.holds('status=all'), ada.entries(), ada.readHold('heard')])

  await earmark.publish('credit', { ledger: 'points' })
  for (const ref of ['heard', 'settled', 'not an id']) await earmark.publish('settle', { ledger: 'usd', ref })
  await earmark.deliver()
  expect(await earmark.deadLetters()).toHaveLength(1)

  await markCrowded()
  await ok(ada.hold('queued', '1'), 201)
  await markCrowded()
  await earmark.publish('credit', { ledger: 'usd' })
  await earmark.deliver()
  // Its event is never delivered, which leaves it to the sweeper.
  await ok((await earmark.order('unheard').approved({ shipBy: at(99 * DAY) })).ship())
  await forgetUnit()
}

async function sweepOfOlderTable({ earmark }) {
  await earmark.sweep()
  expect(await earmark.wallet().readHold('lapsing')).toMatchObject({ expiryRecorded: true })
  expect(await earmark.wallet().readHold('unheard')).toMatchObject({ captured: '3000' })
  await earmark.clock(31 * DAY)
  await earmark.sweep()
  expect(await earmark.order('overdue').read()).toMatchObject({ status: 'cancelled', funds: 'released' })
}

export async function recordCalls(): Promise<Call[]> {
  const calls: Call[] = []
  const data = mkdtempSync(join(tmpdir(), 'earmark-calls-'))
  try {
    // A new runtime has forgotten which ledgers' units are fixed, as a cold function has.
    for (const [time, play] of [
      [0, ordinaryDay],
      [30 * DAY + SECOND, sweepOfOlderTable],
    ]) {
      const recording = await startRecording(calls, data, time)
      await play(recording).finally(() => recording.earmark.stop())
    }
  } finally {
    rmSync(data, { recursive: true })
  }
  return calls
}
