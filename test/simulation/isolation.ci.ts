import { describe, expect, test } from 'vitest'
import { systemClock } from '../../shared/runtime/clock.js'
import { Deadline } from '../../shared/runtime/deadline.js'
import { executeOne } from '../../shared/service/lanes/execute.js'
import { createStore } from '../../shared/store/store.js'
import { orderName, walletName } from './model/books.js'
import { play, type Scene } from './scene.js'

// One wallet, hold or task that fails must stop only itself.

const MINUTE = 60_000
const HOWS = ['conflict', 'throttle', 'vague', 'unprocessed']
const heldIn = (scene: Scene, wallet: string) => scene.books.at().get(walletName('usd', wallet)).held
const unsettled = (scene: Scene) =>
  scene.books
    .all('order')
    .filter(({ funds }) => funds === 'held')
    .map(({ id }) => id)

/** Shipped orders o0, o1 and so on, each with a customer of its own but for those that `stuck` has, and one stock wallet. */
async function shipped(scene: Scene, count: number, isStuck: (at: number) => boolean) {
  await scene.do('credit', { ledger: 'stock', wallet: 'lamp', amount: `${count}` })
  const reserve = [{ ledger: 'stock', wallet: 'lamp', amount: '1' }]
  for (let at = 0; at < count; at++) {
    await scene.order(`o${at}`, ['approve', 'ship'], isStuck(at) ? 'stuck' : `c${at}`, { reserve })
  }
}

const noEvents = { rates: { 'event dropped': 1 } }

describe.each(HOWS)(
  'beside a customer whose wallet always fails (%s), the other orders of a stock wallet settle',
  (how) => {
    test("in the sweeper's first run", () =>
      play(async (scene) => {
        await shipped(scene, 200, (at) => at === 0)
        await scene.wait(6 * MINUTE)
        scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how }

        expect(await scene.sweep()).toMatchObject({ due: 200, left: 1 })
        expect(unsettled(scene)).toEqual(['o0'])
      }, noEvents))

    test("in the receivers' first batch", () =>
      play(async (scene) => {
        await shipped(scene, 100, (at) => at === 7)
        await scene.wait(MINUTE)
        scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how }
        scene.weather.isCalm = true
        const source = scene.config.eventSource
        for (const { id } of scene.books.all('order'))
          scene.delivery.bus.put({ source, detailType: 'order.shipped', detail: { id } })

        await scene.wait(5000)
        expect(unsettled(scene)).toEqual(['o7'])
      }, noEvents))
  },
)

test("the sweeper doesn't spend a slice's whole turn on an order that is stuck", () =>
  play(async (scene) => {
    await shipped(scene, 297, (at) => at % 99 === 0)
    await scene.wait(6 * MINUTE)
    scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how: 'conflict' }

    const start = scene.scheduler.now
    expect(await scene.sweep()).toMatchObject({ due: 297, left: 3 })
    // In virtual time. Each of the three slices may take 5 s, and a run with twelve such would never reach the rest.
    expect(scene.scheduler.now - start).toBeLessThan(6000)
    expect(scene.books.at().get(orderName('o296')).funds).toBe('settled')
  }, noEvents))

test.each(HOWS)("a batch's other wallets are served, and its order is kept (%s)", (how) =>
  play(async (scene) => {
    await scene.do('credit', { wallet: 'stuck', amount: '9' })
    scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how }
    const credit = (wallet: string) => scene.command('credit', { wallet, amount: '1' })
    const others = Array.from({ length: 10 }, (_, at) => credit(`w${at}`))
    const linked = [scene.command('transfer', { wallet: 'stuck', to: 'w0', amount: '1' }), credit('w0')]

    const { body } = await scene.send({ op: 'batch', commands: [credit('stuck'), ...others, ...linked] })
    expect(body.results.map(({ status }) => status)).toEqual([503, ...Array(10).fill(200), 503, 503])
  }),
)

test('commands before the one that needs a stuck wallet are applied, whatever wallets those after it share', () =>
  play(async (scene) => {
    await scene.do('credit', { amount: '9' })
    scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how: 'vague' }
    const commands = ['bo', 'bo', 'stuck', 'bo'].map((to) => scene.command('transfer', { to, amount: '1' }))

    const { body } = await scene.send({ op: 'batch', commands })
    expect(body.results.map(({ status }) => status)).toEqual([200, 200, 503, 503])
  }))

test("the sweeper gives a wallet that it can't write only one turn", () =>
  play(async (scene) => {
    await scene.holds(250, 15_000, 'stuck')
    await scene.holds(250, 16_000)
    await scene.wait(MINUTE)
    scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how: 'vague' }

    const start = scene.scheduler.now
    expect(await scene.sweep()).toMatchObject({ due: 500, left: 250 })
    expect([heldIn(scene, 'stuck'), heldIn(scene, 'ada')]).toEqual([250, 0])
    expect(scene.scheduler.now - start).toBeLessThan(6000)
  }))

test.each([{ format: 99 }, { data: '{' }, { data: '{}' }])(
  'of 30 lapsed holds, one with %o is reported and 29 expire',
  (damage) =>
    play(
      async (scene) => {
        await scene.holds(30, 1000)
        await scene.wait(MINUTE)
        Object.assign(scene.database.get({ pk: 'hold#usd#ada', sk: 'h0' }), damage)

        expect(await scene.sweep()).toMatchObject({ due: 30, left: 1 })
        expect(heldIn(scene, 'ada')).toBe(1)
        expect(scene.errors).toMatchObject([
          { name: 'UnreadableItem', message: expect.stringContaining('hold#usd#ada') },
        ])
      },
      { expectsErrors: true },
    ),
)

test('a read that outlasts its lookahead beside a busy wallet answers, and is exact', () =>
  play(
    async (scene) => {
      await scene.holds(150, 5000)
      await scene.wait(6000)
      // Its query of the rows takes several pages of 1.5 s, and other commands go on meanwhile.
      let slowCalls = 0
      scene.network.intercept = (operation, { ExpressionAttributeValues, Limit }) => {
        if (operation !== 'Query' || Limit || !ExpressionAttributeValues[':partition'].startsWith('open#'))
          return undefined
        slowCalls++
        scene.scheduler.spawn(1000, () => scene.do('credit', { amount: '1' }))
        return slowCalls <= 2 ? { error: { name: 'TimeoutError' }, errorAt: 1500 } : { arrives: 1 }
      }

      expect(await scene.get('wallet')).toMatchObject({ held: '0' })
      expect(slowCalls).toBe(4)
    },
    { inlineRoom: 0, mostLapsed: 20 },
  ))

test("a wallet whose lapsed holds can't be read in time says so, and doesn't fail its ledger's list", () =>
  play(
    async (scene) => {
      await scene.holds(3, 1000)
      await scene.do('credit', { wallet: 'bo', amount: '1' })
      await scene.wait(MINUTE)
      scene.network.intercept = (operation, { IndexName }) =>
        operation === 'Query' && !IndexName ? { error: { name: 'TimeoutError' }, errorAt: 500 } : undefined

      const ada = { id: 'ada', held: '3', heldIncludesLapsed: true }
      expect(await scene.get('wallet')).toMatchObject(ada)
      expect((await scene.get('wallets')).data).toMatchObject([ada, { id: 'bo' }])
    },
    { inlineRoom: 0 },
  ))

describe('a fault in the program', () => {
  /** Runs one task over a table that is empty, and whose writes go to `write`. */
  async function run(task, write = async () => ({})) {
    const calls = []
    const send = (command) => {
      calls.push(command.constructor.name)
      return command.constructor.name === 'TransactWriteCommand' ? write() : Promise.resolve({})
    }
    const store = createStore({
      client: { send },
      tableName: 'earmark',
      ledgers: { usd: { unit: 'USD', exponent: 2 } },
    })
    const errors = []
    const repository = store.forRequest(new Deadline(systemClock, () => 10_000))
    const result = await executeOne(
      { repository, clock: systemClock, count() {}, report: (error) => errors.push(error) },
      task,
    )
    return { result, errors, commits: calls.filter((name) => name === 'TransactWriteCommand').length }
  }
  const credit = (wallet: string, amount = 1n) => ({ op: 'credit', ledger: 'usd', wallet, amount, key: 'k' })

  test('a task of over 100 items is refused at once', async () => {
    const commands = Array.from({ length: 34 }, (_, at) => credit(`w${at}`))
    expect(await run({ kind: 'atomic', commands, actor: 'a' })).toMatchObject({
      result: { refused: 'INVALID_REQUEST', field: 'commands' },
      errors: [],
      commits: 0,
    })
  })

  test('a violation of the guard is reported whole', async () => {
    expect(await run({ kind: 'command', command: credit('ada', -1n), actor: 'a' })).toMatchObject({
      result: { refused: 'INTERNAL_ERROR' },
      errors: [{ name: 'GuardViolation', stack: expect.stringContaining('guard.ts') }],
      commits: 0,
    })
  })

  test('a TypeError inside a call is reported whole, and not sent again', async () => {
    const bug = new TypeError('x is not a function')
    const { result, errors, commits } = await run({ kind: 'command', command: credit('ada'), actor: 'a' }, () =>
      Promise.reject(bug),
    )
    expect([result.refused, errors, commits]).toEqual(['INTERNAL_ERROR', [bug], 1])
  })
})
