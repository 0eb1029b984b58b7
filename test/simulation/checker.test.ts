import { describe, expect, test } from 'vitest'
import { isFor, type Plan } from './checker/plans.js'
import { checkReplies } from './checker/replies.js'
import { play, type Scene } from './scene.js'

// The checker itself: it must pass what is right, however odd, and still object when the same story goes wrong.

type Lie = (plan: Plan) => unknown

const swapFirstTwo: Lie = ({ steps }) => steps.unshift(...steps.splice(1, 1))

describe("the loop's account of a commit", () => {
  /** One commit with a lapse, a refused debit, a credit and a debit. */
  const batch = (lie?: Lie) =>
    play(async (scene) => {
      await scene.holds(1, 100)
      await scene.wait(200)
      scene.plans.tamper = lie
      const commands = ['debit', 'credit', 'debit'].map((op) => scene.command(op, { amount: '5' }))
      return (await scene.send({ op: 'batch', commands })).body.results.map(({ status }) => status)
    })

  test('is accepted when it is true', async () => expect(await batch()).toEqual([422, 200, 200]))

  test.each<[string, Lie, string]>([
    ['swaps two tasks', swapFirstTwo, 'told a version that ada did not have'],
    [
      'swaps two tasks, and not their versions',
      ({ steps: [a, b] }) => ([a.task, b.task] = [b.task, a.task]),
      'told a version that ada did not have',
    ],
    ['leaves a task out', ({ steps }) => steps.pop(), 'committed what the model would not'],
    ['has a task twice', ({ steps }) => steps.push({ ...steps[1], found: [] }), 'a task that it was not given'],
    ['puts the lapse after a task', ({ steps }) => steps[1].found[0].version--, 'told a version that ada did not have'],
    ['hides the lapse', ({ steps }) => steps.map((step) => (step.found = [])), 'committed otherwise than the model'],
    ['gives another time', (plan) => plan.now--, 'wrote another time than it decided at'],
    ['is missing', (plan) => (plan.commit = 'another'), 'committed what the model would not'],
  ])('is a violation if it %s', (_, lie, complaint) => expect(batch(lie)).rejects.toThrow(complaint))

  test('is a violation if it has a settling that the commit lacks', () =>
    expect(
      play(async (scene) => {
        await scene.order('o', ['approve', 'ship'])
        scene.plans.tamper = ({ steps }) => steps.push({ task: { kind: 'settle', id: 'o' }, found: [] })
        await scene.do('credit', { amount: '1' })
      }),
    ).rejects.toThrow('committed otherwise than the model'))
})

describe('a command that changes nothing but uses its key, and then a settling in the same commit', () => {
  const story = (spoil?: (scene: Scene) => void) =>
    play(async (scene) => {
      await scene.order('o', ['approve', 'ship'])
      spoil?.(scene)
      const commands = [
        scene.command('update', { frozen: false, key: 'idle' }),
        scene.command('refund', { ref: 'o', amount: '1' }),
      ]
      const before = scene.weather.counts.commits
      const { results } = (await scene.send({ op: 'batch', commands })).body
      return [scene.weather.counts.commits - before, ...results.map(({ body }) => body.wallet.version)]
    })

  test('are taken in that order', async () => expect(await story()).toEqual([1, 2, 4]))

  test('are caught if the key keeps the wallet as the settling left it', () =>
    expect(
      story((scene) => {
        scene.network.intercept = (_, { TransactItems = [] }) => {
          const key = TransactItems.find(({ Put }) => Put?.Item.pk.endsWith('#idle'))?.Put.Item
          if (key) key.data = key.data.replace('"version":2', '"version":3')
        }
      }),
    ).rejects.toThrow(/committed otherwise than the model.*idle/s))
})

describe("a commit of a key alone, by a clock that is behind its wallet's", () => {
  const story = (op: string, fields: object, lie?: Lie) =>
    play(async (scene) => {
      await scene.do('credit', { amount: '5' })
      await scene.do('hold', { ref: 'h', amount: '5', expiresIn: 60 })
      await scene.wait(10)
      scene.scheduler.now -= 1000
      scene.plans.tamper = lie
      return (await scene.do(op, { ...fields, key: 'idle' })).body
    })

  test("is decided at the wallet's time, when the same duration gives the same deadline", async () => {
    const { hold, entry } = await story('adjust', { ref: 'h', expiresIn: 60 })
    expect([hold.version, entry]).toEqual([1, null])
  })

  test('is caught if it was decided by that clock', () =>
    expect(story('update', { frozen: false }, (plan) => (plan.now -= 500))).rejects.toThrow(
      'decided at a time before that of ada',
    ))
})

describe('an atomic batch that holds funds that expire, in a wallet with too many lapsed holds to record', () => {
  const story = (beforeLapse?: (scene: Scene) => Promise<unknown>) =>
    play(
      async (scene) => {
        await scene.holds(21, 5000)
        await scene.do('credit', { amount: '9', expiresAt: scene.in(60_000) })
        await beforeLapse?.(scene)
        await scene.wait(6000)
        const commands = ['a', 'b'].map((ref) => scene.command('hold', { ref, amount: '1', key: ref }))
        return (await scene.send({ op: 'atomic', commands })).body.results.at(-1).body.wallet
      },
      { inlineRoom: 0, mostLapsed: 20 },
    )

  test('need not record them', async () =>
    expect(await story()).toMatchObject({ held: '23', heldIncludesLapsed: true }))

  test('is caught not recording them if such funds were held before it', () =>
    expect(
      story(async (scene) => {
        await scene.do('hold', { ref: 'earlier', amount: '1' })
        scene.network.intercept = (operation, input) => {
          if (operation === 'Query') input.ExpressionAttributeValues[':partition'] = 'no rows'
        }
      }),
    ).rejects.toThrow('went ahead without recording that h0 had lapsed'))
})

describe('an atomic batch that frees held credit, and is then short of funds', () => {
  const story = (answer: (scene: Scene, intent) => Promise<unknown>) =>
    play(async (scene) => {
      await scene.do('credit', { amount: '5', expiresAt: scene.in(500) })
      await scene.do('hold', { ref: 'h', amount: '5' })
      const commands = [scene.command('release', { ref: 'h', key: 'free' }), scene.command('debit', { amount: '3' })]
      return answer(scene, { op: 'atomic', commands })
    })
  const short = { status: 422, body: { code: 'INSUFFICIENT_FUNDS', available: '0', requested: '3', index: 1 } }

  test('is right if the credit passed its deadline during the call', async () => {
    const reply = await story((scene, intent) => {
      scene.next('BatchGetItem', { arrives: 600 })
      return scene.send(intent)
    })
    expect(reply).toMatchObject(short)
  })

  test('is caught if it did not', () =>
    expect(
      story(async ({ history }, intent) =>
        checkReplies(history, history.begin('api', 0, [{ intent, actor: 'shop' }]), [short]),
      ),
    ).rejects.toThrow('true at no moment'))
})

test("a task stands for its own part of an order, and not for another's", () => {
  const task = { kind: 'part', part: 'refund', id: 'o1', partId: 'second', actor: 'shop' }
  const jobs = ['first', 'second'].map((part) => ({ intent: { op: 'refund', id: 'o1', part }, actor: 'shop' }))
  expect(jobs.map((job) => isFor(task, job))).toEqual([false, true])
})
