import { describe, expect } from 'vitest'
import { at, DAY, invalid, ok, once, outcome, refused, scenario, type WalletCalls } from '../support/index.js'

const TERMS = { expiresIn: 60 }
const COMMANDS = {
  hold: (wallet: WalletCalls, ref: string) => wallet.hold(ref, '10', TERMS),
  otherHold: (wallet: WalletCalls, ref: string) => wallet.hold(ref, '11', TERMS),
  settle: (wallet: WalletCalls, ref: string) => wallet.settle(ref),
  release: (wallet: WalletCalls, ref: string) => wallet.release(ref),
  capture: (wallet: WalletCalls, ref: string) => wallet.capture(ref, '1'),
  adjust: (wallet: WalletCalls, ref: string) => wallet.adjust(ref, { amount: '5' }),
}
const { hold, settle, release } = COMMANDS
const [NOT_FOUND, CLOSED, EXPIRED] = ['404 HOLD_NOT_FOUND', '409 HOLD_CLOSED', '409 HOLD_EXPIRED']

/** The status, how a hold gets there, and what each of `COMMANDS` then does. */
const REPEATS = [
  ['unknown', [], ['hold.placed', 'hold.placed', NOT_FOUND, 'hold.voided', NOT_FOUND, NOT_FOUND]],
  ['active', [hold], ['same', '409 HOLD_CONFLICT', 'hold.captured', 'hold.released', 'hold.captured', 'hold.adjusted']],
  ['captured', [hold, settle], [CLOSED, CLOSED, 'same', CLOSED, CLOSED, CLOSED]],
  ['released', [hold, release], [CLOSED, CLOSED, CLOSED, 'same', CLOSED, CLOSED]],
  ['voided', [release], [CLOSED, CLOSED, CLOSED, 'same', CLOSED, CLOSED]],
  ['expired', [hold], [EXPIRED, EXPIRED, EXPIRED, EXPIRED, EXPIRED, EXPIRED]],
] as const

describe('repeats without a key', () => {
  for (const [status, steps, expected] of REPEATS) {
    scenario(`every command on a hold that is ${status}`, async (earmark) => {
      const ada = await earmark.funded('1000')
      for (const ref of Object.keys(COMMANDS)) for (const step of steps) await ok(step(ada, ref))
      if (status === 'expired') await earmark.clock(60_000)

      const results = []
      for (const [ref, command] of Object.entries(COMMANDS)) {
        const reply = await command(ada, ref)
        const { entry, hold: shown } = reply.body
        results.push(reply.status >= 400 ? outcome(reply) : (entry?.type ?? 'same'))
        if (reply.status === 409 || entry === null) expect(shown).toMatchObject({ ref, status })
      }
      expect(results).toEqual(expected)
    })
  }

  scenario('a repeated hold is known by the body it was placed with, and shows the present', async (earmark) => {
    const ada = await earmark.funded('100')
    const body = { expiresAt: at(DAY), reason: 'r', metadata: { a: '1', b: '2' } }
    await ok(ada.hold('h', '100', body), 201)
    await ok(ada.adjust('h', { amount: '80', expiresAt: at(3 * DAY) }))
    await ok(ada.capture('h', '30'))
    await earmark.clock(2 * DAY)

    const respelt = { metadata: { b: '2', a: '1' }, reason: 'r', expiresAt: '2030-03-16T14:00:00+02:00' }
    const reply = await ada.hold('h', '100', respelt)
    expect(await ok(reply, 200)).toEqual({ wallet: await ada.read(), hold: await ada.readHold('h'), entry: null })
    expect(reply.headers).not.toHaveProperty('idempotent-replayed')
    const changes = [{ amount: '80' }, { expiresAt: at(3 * DAY) }, { expiresAt: undefined }, { reason: 's' }]
    for (const change of [...changes, { metadata: { a: '1' } }]) {
      await refused(ada.hold('h', '100', { ...body, ...change }), '409 HOLD_CONFLICT')
    }
  })

  scenario('a release that overtakes its hold keeps it from sticking', async (earmark) => {
    const ada = earmark.wallet()
    const { hold: voided, entry } = await ok(ada.release('h'), 200)
    expect(voided).toMatchObject({ status: 'voided', amount: '0', captured: '0', released: '0', remaining: '0' })
    expect(entry).toMatchObject({ type: 'hold.voided', amount: '0', seq: 1, holdSeq: 1 })
    await ok(ada.credit('5'))
    await refused(ada.hold('h', '5'), CLOSED)
  })
})

describe('repeats with a key', () => {
  scenario('every command replays its status and its bytes, whatever has changed since', async (earmark) => {
    const ada = earmark.wallet()
    const notes = { reason: 'é "r"', metadata: { z: '1', a: '2' } }
    const commands = [
      () => ada.update({}, 'nothing-on-a-blank'),
      () => ada.charge('50', notes, 'charge'),
      () => ada.credit('1000', notes, 'credit-then-collect'),
      () => ada.debit('10', { bookedOn: '2030-03-14' }, 'debit'),
      () => ada.transfer('bob', '10', notes, 'transfer'),
      () => ada.update({ attributes: { note: 'n' } }, 'update'),
      () => ada.hold('h', '100', { expiresAt: at(1000), ...notes }, 'hold'),
      () => ada.hold('h', '100', { expiresAt: at(1000), ...notes }, 'nothing'),
      () => ada.adjust('h', { amount: '90', expectedVersion: 1 }, 'adjust'),
      () => ada.capture('h', '10', {}, 'capture'),
      () => ada.settle('h', {}, 'settle'),
      () => ada.refund('h', '5', {}, 'refund'),
      () => ada.release('v', {}, 'release'),
    ]
    const firsts = []
    for (const send of commands) firsts.push(await send())
    expect(firsts.filter(({ status, headers }) => status >= 300 || headers['idempotent-replayed'])).toEqual([])

    await earmark.clock(4000 * DAY)
    await ok(earmark.closePeriod('2030-12-31'))
    const { wallet } = await ok(ada.update({ frozen: true, attributes: { note: 'other', plan: 'pro' } }))
    for (const [index, send] of commands.entries()) {
      const { status, text } = firsts[index]
      expect(await send()).toMatchObject({ status, text, headers: { 'idempotent-replayed': 'true' } })
    }
    expect(await ada.read()).toEqual(wallet)
  })

  once("field order, spacing, the caller and a batch don't make it another command", async (earmark) => {
    const ada = earmark.wallet()
    const { text, body } = await ada.credit('5', { metadata: { a: '1', b: '2' } }, 'k')
    const respelt = '\n{ "metadata": {"b": "2", "a": "\\u0031"},\t"amount": "5" }\r\n'
    expect((await earmark.as('other', 'earmark/credit').post(`${ada.path}/credit`, respelt, 'k')).text).toBe(text)
    const { results } = await ok(earmark.batch([ada.command('credit', { key: 'k', ...JSON.parse(respelt) })]))
    expect(results).toEqual([{ status: 200, body, replayed: true }])
  })

  once('any other command under the key is refused, in that wallet alone', async (earmark) => {
    const ada = earmark.wallet()
    await ok(ada.credit('5', {}, 'k'))
    await ok(ada.hold('a', '1', {}, 'h'))
    const others = [ada.credit('6', {}, 'k'), ada.credit('5', { reason: 'x' }, 'k'), ada.charge('5', {}, 'k')]
    for (const reply of [...others, ada.hold('b', '1', {}, 'h')]) await refused(reply, '409 IDEMPOTENCY_CONFLICT')
    expect((await ada.read()).version).toBe(2)

    for (const wallet of [earmark.wallet('bob'), earmark.wallet('Ada'), earmark.wallet('ada', 'points')]) {
      expect((await ok(wallet.credit('6', {}, 'k'))).wallet.balance).toBe('6')
    }
    expect((await ok(ada.credit('5', {}, 'K'))).wallet.balance).toBe('10')
  })

  once('a refusal leaves its key free', async (earmark) => {
    const ada = earmark.wallet()
    await refused(ada.debit('5', {}, 'k'), '422 INSUFFICIENT_FUNDS')
    await refused(ada.settle('h', {}, 'other'), NOT_FOUND)
    await ok(ada.credit('5', {}, 'other'))
    expect((await ok(ada.debit('5', {}, 'k'))).wallet.balance).toBe('0')
  })

  once('a command whose repeat would look new needs a key', async (earmark) => {
    const ops = ['credit', 'debit', 'charge', 'transfer', 'holds/h/capture', 'holds/h/adjust', 'holds/h/refund']
    for (const op of ops) {
      await invalid(earmark.post(`${earmark.wallet().path}/${op}`, { amount: '1' }), 'Idempotency-Key', /required/)
    }
  })
})

describe('the order of checks', () => {
  // Each request is wrong in two ways or more, and the earlier check gives the answer.
  scenario('permission, shape, key, ownership, status, version, deadline, frozen, amounts, period', async (earmark) => {
    const ada = earmark.wallet()
    await ok(ada.credit('4000', {}, 'used'))
    await (await earmark.order('o').approved()).ship()
    await earmark.deliver()
    for (const ref of ['open', 'done']) await ok(ada.hold(ref, '100'))
    await ok(ada.settle('done'))
    await ok(earmark.closePeriod('2030-03-14'))
    const [stale, late, closed] = [{ expectedVersion: 9 }, { expiresAt: at(0) }, { bookedOn: '2030-03-14' }]

    await refused(earmark.as('x', 'earmark/write').wallet().credit(1, {}, 'used'), '403 FORBIDDEN')
    await refused(earmark.as('x', 'earmark/write').wallet().credit('4000', {}, 'used'), '403 FORBIDDEN')
    await invalid(ada.credit(1, {}, 'used'), 'amount')
    await refused(ada.settle('o', {}, 'used'), '409 IDEMPOTENCY_CONFLICT')
    await refused(ada.settle('o', stale), '409 HOLD_OWNED_BY_ORDER')
    await refused(ada.release('o', stale), '409 HOLD_OWNED_BY_ORDER')
    await refused(ada.adjust('done', { ...stale, ...late }), CLOSED)
    await ok(ada.settle('done', { ...stale, ...closed }))
    await refused(ada.debit('9999', closed), '422 INSUFFICIENT_FUNDS')
    await refused(ada.capture('open', '101', closed), '422 EXCEEDS_REMAINING')
    await refused(ada.refund('open', '1', closed), '422 EXCEEDS_CAPTURED')
    await refused(ada.refund('open', '1', stale), '409 VERSION_CONFLICT')

    await ok(ada.update({ frozen: true }))
    await refused(ada.adjust('open', { amount: '9999', ...late, ...stale }), '409 VERSION_CONFLICT')
    await refused(ada.adjust('open', { amount: '9999', ...late }), '422 DEADLINE_PASSED')
    await refused(ada.adjust('open', { amount: '9999' }), '422 WALLET_FROZEN')
    await refused(ada.hold('open', '9999', late), '409 HOLD_CONFLICT')
    await refused(ada.hold('new', '9999', late), '422 DEADLINE_PASSED')
    await refused(ada.debit('9999', closed), '422 WALLET_FROZEN')
  })
})
