import { brotliCompressSync, brotliDecompressSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { toEvent } from '../../infra/tools/local/gateway.js'
import { MOST_QUEUED_BYTES, TICKET } from '../../shared/store/format/queue-items.js'
import { Capacity } from '../bench/capacity.js'
import { checkFinalAudit } from './checker/audit.js'
import { cancelled, NONE } from './cloud/database.js'
import { Functions } from './cloud/functions.js'
import { TIMEOUT } from './cloud/network.js'
import { bulletinIn, mark } from './crowding.js'
import { writeRequest } from './requests.js'
import { play, type Scene } from './scene.js'

// Callers who share commits on a crowded wallet. The checker watches every bulletin and every reply.

const STALE = { Code: 'ConditionalCheckFailed' }
const THROTTLED = { Code: 'ThrottlingError' }

const counted = (scene: Scene, name: string) => scene.weather.counts[name] ?? 0
const isTicket = (input) => input.Item?.pk.startsWith('ticket#')
const hasBulletin = (input) => bulletinIn(input) !== undefined
const isLook = (input) => input.ExpressionAttributeValues?.[':partition']?.startsWith('page#')

const isTicketRead = (input) => input.ExpressionAttributeValues?.[':partition']?.startsWith('ticket#')
const itemsOf = (scene: Scene, kind: string) =>
  scene.database.table.scan({}, undefined, 1000).filter(({ pk }) => pk.startsWith(`${kind}#`))

const failingAt = (kind: string, reason: object, { TransactItems }) => ({
  error: cancelled(TransactItems.map(({ Put }) => (Put.Item.pk.startsWith(`${kind}#`) ? reason : NONE))),
})
const overtaken = (input) => failingAt('wallet', STALE, input)

async function crowded(scene: Scene, amount = '1000', wallet = 'ada') {
  await scene.do('credit', { wallet, amount })
  mark(scene, wallet)
}

let serial = 0
const hold = (scene: Scene, more?: object) => scene.do('hold', { ref: `h${serial++}`, amount: '1', ...more })

/** Gives the statuses that many calls made at once were answered with, and how long the slowest took. */
async function atOnce(scene: Scene, count: number, call: (at: number) => Promise<{ status: number }>) {
  const began = scene.scheduler.now
  const replies = await Promise.all(Array.from({ length: count }, (_, at) => call(at)))
  return { statuses: [...new Set(replies.map(({ status }) => status))].sort(), ms: scene.scheduler.now - began }
}

/** Gives the first calls that match another fate. */
function fate(scene: Scene, matches: (input) => boolean, given: object, times = 1) {
  let left = times
  scene.network.intercept = (_, input) => (matches(input) && left-- > 0 ? given : undefined)
}

describe('entering and leaving the queue', () => {
  test('a crowd shares commits, buys exactly what there is, and leaves nothing that the auditor minds', () =>
    play(async (scene) => {
      await scene.do('credit', { amount: '150' })
      expect((await atOnce(scene, 200, () => hold(scene))).statuses).toEqual([201, 422])

      expect(await scene.get('wallet')).toMatchObject({ held: '150' })
      expect(counted(scene, 'commits') - counted(scene, 'tickets')).toBeLessThan(30)
      await scene.wait(1000)
      await checkFinalAudit(scene)
    }))

  test('a caller who finds the mark queues without racing', () =>
    play(async (scene) => {
      await crowded(scene)
      await hold(scene)
      expect(counted(scene, 'tickets answered')).toBe(1)
    }))

  test('two callers who meet seldom queue', () =>
    play(async (scene) => {
      await scene.do('credit', { amount: '60' })
      for (let left = 30; left > 0; left--) await atOnce(scene, 2, () => hold(scene))
      expect(counted(scene, 'tickets')).toBeLessThan(10)
    }))

  test('the mark wears off once callers come one at a time, however quickly', () =>
    play(async (scene) => {
      await crowded(scene)
      for (let left = 10; left > 0; left--) await hold(scene)
      expect(counted(scene, 'tickets')).toBe(3)
    }))

  test("a crowd's mark outlasts a lull, but not nine small commits", () =>
    play(async (scene) => {
      await crowded(scene)
      await atOnce(scene, 20, () => hold(scene))
      const before = counted(scene, 'tickets answered')
      for (let left = 15; left > 0; left--) await hold(scene)
      expect(counted(scene, 'tickets answered') - before).toBeGreaterThan(3)
      expect(counted(scene, 'tickets answered') - before).toBeLessThan(9)
    }))

  test('a batch gets its turn beside a caller who never rests', () =>
    play(async (scene) => {
      await scene.do('credit', { amount: '9000' })
      // As on DynamoDB, the more items a transaction has, the longer it takes.
      scene.network.intercept = (_, { TransactItems }) => TransactItems && { arrives: 6 + TransactItems.length / 4 }
      let isOver = false
      const quick = (async () => {
        while (!isOver) await hold(scene)
      })()
      const commands = Array.from({ length: 100 }, () => scene.command('credit', { amount: '1' }))
      const { ms } = await atOnce(scene, 1, () => scene.send({ op: 'batch', commands }))
      isOver = true
      await quick
      expect([(await scene.get('wallet')).balance, ms < 2000]).toEqual(['9100', true])
    }))

  test('a wallet that is sold out says so without the queue', () =>
    play(async (scene) => {
      await crowded(scene, '1')
      expect((await atOnce(scene, 20, () => hold(scene, { amount: '2' }))).statuses).toEqual([422])
      expect(counted(scene, 'tickets')).toBe(0)
    }))

  test('waiters who are far back seldom look for their bulletin', () =>
    play(async (scene) => {
      await crowded(scene)
      let looks = 0
      scene.network.intercept = (_, input) => {
        if (isLook(input)) looks++
        return hasBulletin(input) ? { arrives: 40 } : undefined
      }
      await atOnce(scene, 400, () => hold(scene))
      expect(looks / 400).toBeLessThan(10)
    }))
})

describe('a ticket', () => {
  test('whose put timed out and lands late is not applied after its caller has been refused', () =>
    play(async (scene) => {
      await crowded(scene, '10')
      fate(scene, isTicket, { arrives: 6000, ...TIMEOUT })
      const slow = hold(scene, { amount: '10' })
      await scene.wait(500)
      await scene.do('debit', { amount: '10' })
      expect((await slow).status).toBe(422)

      await scene.wait(6000)
      await crowded(scene, '20')
      await hold(scene)
      expect(await scene.get('wallet')).toMatchObject({ held: '1' })
    }))

  test('whose put landed unheard is sent again to the same position, and applied once', () =>
    play(async (scene) => {
      await crowded(scene)
      fate(scene, isTicket, { arrives: 1, ...TIMEOUT })
      expect([(await hold(scene)).status, itemsOf(scene, 'ticket').length]).toEqual([201, 1])
    }))

  test('that is slow to land goes further back, until it clears the commits of a crowd whose clocks are behind', () =>
    play(async (scene) => {
      await crowded(scene, '9000')
      await atOnce(scene, 10, () => hold(scene))
      scene.scheduler.now -= 20_000
      const isSlow = (input) => isTicket(input) && TICKET.decode(input.Item).tasks[0].command.ref === 'slow'
      scene.network.intercept = (_, input) => (isSlow(input) ? { arrives: 100 } : undefined)
      let isOver = false
      const crowd = Array.from({ length: 4 }, async () => {
        while (!isOver) await hold(scene)
      })

      const { statuses, ms } = await atOnce(scene, 1, () => hold(scene, { ref: 'slow' }))
      isOver = true
      await Promise.all(crowd)
      expect(statuses).toEqual([201])
      expect(ms).toBeLessThan(2000)
    }))

  test("is not decided before its caller asked, by a leader whose clock is behind that caller's", () =>
    play(async (scene) => {
      await crowded(scene)
      const at = Math.floor(scene.scheduler.now) + 1000
      scene.network.intercept = (_, input) => {
        if (isTicket(input)) input.Item = TICKET.encode(input.Item, { ...TICKET.decode(input.Item), at }, input.Item)
      }
      expect(Date.parse((await hold(scene)).body.entry.at)).toBe(at)
    }))

  test('is passed over once its caller has given up', () =>
    play(async (scene) => {
      await crowded(scene)
      fate(scene, isLook, TIMEOUT, Number.POSITIVE_INFINITY)
      expect((await hold(scene, { amount: '500' })).status).toBe(503)

      scene.network.intercept = undefined
      await scene.wait(5000)
      mark(scene)
      await hold(scene)
      expect(await scene.get('wallet')).toMatchObject({ held: '1' })
    }))

  test('expires with the bulletins of its day, and not before the day after', () =>
    play(async (scene) => {
      await crowded(scene)
      await hold(scene)
      const expiring = scene.database.table.scan({}, undefined, 100).filter(({ expires }) => expires)
      expect(expiring.map(({ pk, expires }) => [pk.split('#')[0], new Date(1000 * expires).toISOString()])).toEqual([
        ['ticket', '2027-03-17T00:00:00.000Z'],
        ['page', '2027-03-17T00:00:00.000Z'],
      ])
    }))

  test("that can't be read is handed back, and its caller does the work by itself", () =>
    play(async (scene) => {
      await crowded(scene)
      scene.network.intercept = (_, input) => {
        if (isLook(input)) for (const item of itemsOf(scene, 'ticket')) item.data = 'damaged'
      }
      expect((await hold(scene)).status).toBe(201)
      expect([counted(scene, 'tickets handed back'), counted(scene, 'tickets answered')]).toEqual([1, 0])
    }))

  test('sorts after the last bulletin, though that was written by a clock that is fast', () =>
    play(async (scene) => {
      await crowded(scene)
      await atOnce(scene, 10, () => hold(scene))
      await scene.wait(100)
      scene.scheduler.now -= 5000

      const { statuses, ms } = await atOnce(scene, 30, () => hold(scene))
      expect([statuses, ms < 1000]).toEqual([[201], true])
    }))

  test("is refused if its order has gained a ledger that its caller has no scope for, whatever its leader's", () =>
    play(async (scene) => {
      await scene.order('o', [])
      await scene.do('credit', { ledger: 'stock', wallet: 'bolt', amount: '5' })
      await crowded(scene)
      fate(scene, isLook, { arrives: 1000 })
      // The model has no scopes, so this call goes round it. The checker would still object to a commit for it.
      const event = toEvent(writeRequest({ op: 'approve', id: 'o' }), { sub: 'till', scope: 'earmark/write:usd' })
      const approval = scene.functions.invoke('api', event)
      await scene.wait(50)
      expect(counted(scene, 'tickets')).toBe(1)

      const reserve = [{ ledger: 'stock', wallet: 'bolt', amount: '5' }]
      expect((await scene.send({ op: 'amendment', id: 'o', part: 'a', reserve })).status).toBe(201)
      await hold(scene)

      const { statusCode, body } = (await approval).result
      expect([statusCode, JSON.parse(body).detail]).toEqual([403, expect.stringContaining('earmark/write:stock')])
      expect(counted(scene, 'tickets answered by another')).toBe(1)
      expect(await scene.get('order', { id: 'o' })).toMatchObject({ status: 'pending' })
      expect(await scene.get('wallet', { ledger: 'stock', wallet: 'bolt' })).toMatchObject({ held: '0' })
    }))

  test('of a batch is answered in part, and the rest keeps its order', () =>
    play(async (scene) => {
      await crowded(scene)
      const batch = (name: string) =>
        Array.from({ length: 100 }, (_, at) =>
          scene.command(at % 2 ? 'settle' : 'hold', {
            ref: `${name}${at >> 1}`,
            amount: at % 2 ? undefined : '1',
            key: `${name}${at}`,
          }),
        )
      const replies = await Promise.all([...'abcde'].map((name) => scene.send({ op: 'batch', commands: batch(name) })))

      expect(replies.flatMap(({ body }) => body.results).filter(({ status }) => status >= 300)).toEqual([])
      expect(await scene.get('wallet')).toMatchObject({ balance: '750', held: '0' })
      expect(counted(scene, 'tickets answered')).toBeGreaterThan(5)
    }))
})

describe('a bulletin', () => {
  test.each([
    ['damaged', () => 'damaged'],
    ['in a later version of V8', () => brotliCompressSync(Buffer.of(0xff, 0x7f, 0x5f)).toString('base64')],
  ])('that is %s holds up nobody who comes after it', (_, data) =>
    play(async (scene) => {
      await crowded(scene)
      await hold(scene)
      for (const item of itemsOf(scene, 'page')) item.data = data()

      expect((await atOnce(scene, 20, () => hold(scene))).statuses).toEqual([201])
      expect(counted(scene, 'tickets answered')).toBe(21)
    }),
  )

  test('that would be too large for an item answers fewer tasks, and the rest come next', () =>
    play(async (scene) => {
      const grant = (at: number) => scene.command('credit', { amount: '1', expiresAt: scene.in(3_600_000 + at) })
      for (let first = 0; first < 300; first += 100)
        await scene.send({ op: 'batch', commands: Array.from({ length: 100 }, (_, at) => grant(first + at)) })
      mark(scene)
      // Each answer lists all the deadlines.
      const commands = Array.from({ length: 30 }, (_, at) => [
        scene.command('hold', { ref: `all${at}`, amount: '300' }),
        scene.command('release', { ref: `all${at}` }),
      ]).flat()
      const { body } = await scene.send({ op: 'batch', commands })

      expect(body.results.filter(({ status }) => status >= 300)).toEqual([])
      const sizes = itemsOf(scene, 'page').map(({ data }) => brotliDecompressSync(Buffer.from(data, 'base64')).length)
      expect(Math.max(...sizes)).toBeGreaterThan(MOST_QUEUED_BYTES / 3)
      expect(Math.max(...sizes)).toBeLessThanOrEqual(MOST_QUEUED_BYTES)
    }))

  test("that can't be read leaves its own callers with an unknown outcome, and they don't queue again", () =>
    play(
      async (scene) => {
        await crowded(scene)
        fate(scene, isLook, { arrives: 1500 })
        const slow = hold(scene)
        await scene.wait(50)
        // The second caller leads both, once the first has kept it waiting.
        await hold(scene)
        for (const item of itemsOf(scene, 'page')) item.data = 'damaged'

        expect([(await slow).status, counted(scene, 'tickets')]).toEqual([503, 2])
        expect(await scene.get('wallet')).toMatchObject({ held: '2' })
      },
      { expectsErrors: true },
    ))
})

describe('two deployments', () => {
  test('have queues of their own, and both crowds are served', () =>
    play(async (scene) => {
      await crowded(scene)
      const first = atOnce(scene, 40, () => hold(scene))
      await scene.wait(1)
      const { ledgers } = scene.config
      scene.config = { ...scene.config, ledgers: { ...ledgers, added: ledgers.usd } }
      scene.functions = new Functions(scene)
      const second = atOnce(scene, 40, () => hold(scene))

      for (const { statuses, ms } of [await first, await second]) expect([statuses, ms < 2000]).toEqual([[201], true])
      expect(new Set(itemsOf(scene, 'page').map(({ pk }) => pk)).size).toBe(2)
    }))

  test("use prefixes that release 0.2.0's auditor passes over, and none of that release's keys", () =>
    play(async (scene) => {
      await crowded(scene)
      await hold(scene)
      const [{ pk: tickets }, { pk: bulletins }] = [...itemsOf(scene, 'ticket'), ...itemsOf(scene, 'page')]
      expect(`${tickets} ${bulletins}`).toMatch(/^ticket#usd#ada#([\w-]{8}#\d+) page#usd#ada#\1$/)
    }))
})

describe('a leader', () => {
  test('whose bulletin shows before its wallet tells no one until the wallet does', () =>
    play(async (scene) => {
      await crowded(scene)
      scene.database.linger = ({ pk }) => (pk.startsWith('wallet#') ? 1000 : 0)
      await atOnce(scene, 8, async () => {
        const reply = await hold(scene)
        expect((await scene.get('wallet')).version).toBeGreaterThanOrEqual(reply.body.wallet.version)
        return reply
      })
    }))

  test('that is overtaken again and again keeps its tickets, so that the crowd ends up in the queue', () =>
    play(async (scene) => {
      await crowded(scene)
      let left = 20
      scene.network.intercept = (_, input) => (hasBulletin(input) && left-- > 0 ? overtaken(input) : undefined)

      expect((await atOnce(scene, 8, () => hold(scene))).statuses).toEqual([201])
      expect(counted(scene, 'tickets handed back')).toBe(0)
    }))

  test('that never wins against a quicker caller summons it to the queue', () =>
    play(async (scene) => {
      await scene.do('credit', { amount: '9000' })
      let hasQueued = false
      scene.network.intercept = (_, input) => {
        hasQueued ||= isTicket(input) && TICKET.decode(input.Item).tasks[0].command.ref.startsWith('quick')
        const isQuick = input.TransactItems?.some(({ Put }) => Put?.Item.sk.startsWith('quick'))
        return input.TransactItems?.[0].Put && !isQuick && !hasQueued ? overtaken(input) : undefined
      }
      const crowd = atOnce(scene, 8, () => hold(scene))
      for (let at = 0; at < 100 && !hasQueued; at++) await hold(scene, { ref: `quick${at}` })

      expect([hasQueued, (await crowd).statuses]).toEqual([true, [201]])
    }))

  test('loads the next tickets while its commit is in flight, and sends the next commit with no read between', () =>
    play(async (scene) => {
      await crowded(scene)
      const sentAt = []
      scene.network.intercept = (_, input) => {
        if (isLook(input) && sentAt.length === 0) return { arrives: 50 }
        if (isTicketRead(input)) return { arrives: 40 }
        return hasBulletin(input) && sentAt.push(scene.scheduler.now) ? { arrives: 100 } : undefined
      }
      await atOnce(scene, 120, () => hold(scene))
      expect(sentAt[2] - sentAt[1]).toBeLessThan(125)
    }))

  test('that hangs is replaced, and its late commit applies nothing twice', () =>
    play(async (scene) => {
      await crowded(scene, '1')
      fate(scene, hasBulletin, { arrives: 1500, ...TIMEOUT })
      const waits = []
      await atOnce(scene, 8, async () => {
        const { statuses, ms } = await atOnce(scene, 1, () => scene.do('credit', { amount: '1' }))
        waits.push(ms)
        return { status: statuses[0] }
      })

      expect(waits.filter((ms) => ms < 1000)).toHaveLength(7)
      expect(await scene.get('wallet')).toMatchObject({ balance: '9' })
    }))

  test("whose late commit depends on nothing that has changed still can't write a second bulletin there", () =>
    play(async (scene) => {
      await crowded(scene)
      // The first leader's commit is held up until a second, which finds the wallet throttled, has handed both tickets back.
      fate(scene, hasBulletin, { arrives: 12_000, ...TIMEOUT })
      const first = hold(scene)
      await scene.wait(50)
      scene.network.stuck = { ledger: 'usd', wallet: 'ada', how: 'throttle' }
      const second = hold(scene)
      await scene.wait(14_000)
      scene.network.stuck = undefined

      expect((await Promise.all([first, second])).map(({ status }) => status)).toEqual([201, 201])
      expect(await scene.get('wallet')).toMatchObject({ held: '2' })
    }))

  test('whose reply is lost answers twins once, and the second as a replay', () =>
    play(async (scene) => {
      await crowded(scene, '1')
      fate(scene, hasBulletin, { arrives: 1, ...TIMEOUT })
      const credit = scene.command('credit', { amount: '5' })
      const replies = await Promise.all([1, 2, 3, 4].map(() => scene.send(credit)))

      expect(replies.map(({ replayed }) => replayed).sort()).toEqual([false, true, true, true])
      expect(await scene.get('wallet')).toMatchObject({ balance: '6' })
    }))

  test.each(['conflict', 'throttle', 'vague'])('goes on without a task whose other wallet is stuck (%s)', (how) =>
    play(async (scene) => {
      await crowded(scene)
      scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how }
      const stuck = scene.do('transfer', { to: 'stuck', amount: '1' })
      await scene.wait(2)

      const { statuses, ms } = await atOnce(scene, 20, () => hold(scene))
      expect([statuses, ms < 3000]).toEqual([[201], true])
      // When DynamoDB names no item, a leader may run out of tries before it finds the task.
      if (how !== 'vague') expect(counted(scene, 'tickets handed back')).toBeLessThan(10)
      expect((await stuck).status).toBe(503)
    }),
  )

  test.each([
    [2, 40],
    [Number.POSITIVE_INFINITY, 2],
  ])("applies a batch's first command after %d lost races, though %d more need a stuck wallet", (races, more) =>
    play(async (scene) => {
      await scene.do('credit', { amount: '100' })
      await scene.do('credit', { wallet: 'stuck', amount: '100' })
      scene.network.stuck = { ledger: 'usd', wallet: 'stuck', how: 'vague' }
      const isFirstAlone = (input) => input.TransactItems?.length === 3 && !hasBulletin(input)
      let left = races
      scene.network.intercept = (_, input) => (isFirstAlone(input) && left-- > 0 ? overtaken(input) : undefined)
      const commands = [
        scene.command('debit', { amount: '1' }),
        scene.command('transfer', { wallet: 'stuck', to: 'ada', amount: '1' }),
        ...Array.from({ length: more }, () => scene.command('debit', { wallet: 'stuck', amount: '1' })),
      ]

      const { body } = await scene.send({ op: 'batch', commands })
      expect(body.results.map(({ status }) => status)).toEqual([200, ...Array(more + 1).fill(503)])
    }),
  )

  test.each(['conflict', 'vague'])(
    'hands back a batch for a stuck wallet, whose many other commands go on (%s)',
    (how) =>
      play(async (scene) => {
        await scene.do('credit', { wallet: 'bo', amount: '100' })
        await crowded(scene)
        scene.network.stuck = { ledger: 'usd', wallet: 'ada', how }
        // They all lose two races first, so each has losses that it wasn't to blame for.
        let races = 0
        const isDirect = (input) => input.TransactItems?.length > 3 && !hasBulletin(input)
        scene.network.intercept = (_, input) =>
          isDirect(input) && races++ < 2 ? failingAt('wallet', STALE, input) : undefined
        const debits = Array.from({ length: 40 }, () => scene.command('debit', { wallet: 'bo', amount: '1' }))
        const stuck = scene.command('transfer', { wallet: 'bo', to: 'ada', amount: '1' })

        const { body } = await scene.send({ op: 'batch', commands: [...debits, stuck] })
        expect(body.results.map(({ status }) => status)).toEqual([...Array(40).fill(200), 503])
      }),
  )

  test('gets a turn for a task that needs two crowded wallets', () =>
    play(async (scene) => {
      await Promise.all([crowded(scene, '9000'), crowded(scene, '9000', 'bo')])
      let isOver = false
      const callers = Array.from({ length: 16 }, async (_, at) => {
        while (!isOver) await hold(scene, { wallet: at % 2 ? 'ada' : 'bo' })
      })
      await scene.wait(100)

      const { statuses, ms } = await atOnce(scene, 4, () => scene.do('transfer', { to: 'bo', amount: '1' }))
      isOver = true
      await Promise.all(callers)
      expect([statuses, ms < 2000]).toEqual([[200], true])
    }))
})

describe('a throttle is not a lost race', () => {
  test('so a leader does not poll for a rival', () =>
    play(async (scene) => {
      await crowded(scene)
      const sent = []
      scene.network.intercept = (operation, input) => {
        if (hasBulletin(input) || sent.length > 0) sent.push(operation)
        return hasBulletin(input) && sent.length < 3 ? failingAt('entry', THROTTLED, input) : undefined
      }
      expect((await hold(scene)).status).toBe(201)
      expect(sent).toEqual(Array(3).fill('TransactWriteItems'))
    }))

  test('so a lone sender of batches wastes little of a partition that bills it for throttled commits', () =>
    play(async (scene) => {
      const time = {
        get elapsed() {
          return scene.scheduler.now
        },
      }
      const capacity = new Capacity(time, 1000)
      let throttles = 0
      scene.network.intercept = (_, input) => {
        for (const { Put } of input.TransactItems ?? []) {
          if (!Put?.Item.pk.startsWith('entry#')) continue
          if (capacity.has('entries', 2)) capacity.spend('entries', 2)
          else {
            throttles++
            return failingAt('entry', THROTTLED, input)
          }
        }
      }
      for (let left = 14; left > 0; left--) {
        const commands = Array.from({ length: 100 }, () => scene.command('credit', { amount: '1' }))
        await scene.send({ op: 'batch', commands })
      }

      expect(await scene.get('wallet')).toMatchObject({ balance: '1400' })
      // The first five are within what the partition had saved up.
      expect(throttles).toBeGreaterThan(0)
      // Each batch takes the pace from the last, and needn't be throttled to learn it.
      expect(throttles).toBeLessThan(5)
    }))
})
