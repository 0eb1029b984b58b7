import { describe, expect } from 'vitest'
import { FUNCTIONS } from '../../shared/contract/functions.js'
import type { ReceiverConfig } from '../../shared/contract/receivers.js'
import { CONFIG, type Json, ok, once, scenario } from '../support/index.js'
import { Tap } from '../support/tap.js'

const receiver = (name: string, op: ReceiverConfig['command']['op'], fields: object, bus?: string): ReceiverConfig => ({
  name,
  bus,
  pattern: { source: ['shop'], 'detail-type': [name] },
  command: { op, ledger: 'usd', wallet: '$.detail.customer', ...fields },
})
const ref = '$.detail.sale'
const keyed = { key: '$.detail.id', amount: '$.detail.lines[0].amount' }

const config = {
  ...CONFIG,
  receivers: [
    receiver('Sent', 'settle', { ref }),
    receiver('Dropped', 'release', { ref }),
    receiver('PartSent', 'capture', { ref, ...keyed, final: false }),
    receiver('Returned', 'refund', { ref, ...keyed }),
    receiver('Used', 'charge', { ...keyed, reason: 'usage', metadata: { source: '$.source', unit: 'call' } }),
    receiver('Paid', 'credit', keyed, 'payments'),
    { ...receiver('Topped', 'credit', keyed), keyPrefix: 'bank:' },
    receiver('Numbered', 'capture', { ref, ...keyed, final: false, metadata: { till: '$.detail.till' } }),
  ],
}

const sale = (more?: object) => ({ customer: 'ada', sale: 'h', ...more })
const line = (id: unknown, amount: unknown) => sale({ id, lines: [{ amount }] })

describe('receivers', () => {
  scenario(
    'each turns its event into a command, once however often it comes',
    async (earmark) => {
      const ada = earmark.wallet()
      const twice = async (type: string, detail: object) => {
        for (const _ of [1, 2]) await earmark.publish(type, detail)
        await earmark.deliver()
      }
      await twice('Paid', line('p', '1000'))
      for (const each of ['h', 'g']) await ok(ada.hold(each, '100'))
      await twice('PartSent', line('c', '30'))
      await twice('Sent', sale())
      await twice('Returned', line('r', '5'))
      await twice('Dropped', sale({ sale: 'g' }))
      await twice('Used', line('u', '7'))
      await twice('Unheard', line('x', '1'))
      await earmark.publish('Used', line('y', '1'), { source: 'stranger' })

      expect(await earmark.events('command.')).toEqual([])
      const entries = (await ada.entries()).filter(({ actor }) => actor !== 'tester')
      expect(entries.map(({ actor, type, amount }) => `${actor} ${type} ${amount}`)).toEqual([
        'receiver:Paid wallet.credited 1000',
        'receiver:PartSent hold.captured 30',
        'receiver:Sent hold.captured 70',
        'receiver:Returned hold.refunded 5',
        'receiver:Dropped hold.released 100',
        'receiver:Used wallet.charged 7',
      ])
      expect(entries.at(-1)).toMatchObject({ key: 'u', reason: 'usage', metadata: { source: 'shop', unit: 'call' } })
    },
    { config },
  )

  once(
    'each listens on its own bus alone',
    async (earmark) => {
      await earmark.publish('Paid', line('a', '1'), { bus: 'payments' })
      await earmark.publish('Paid', line('b', '20'), { bus: 'earmark' })
      await earmark.publish('Used', line('c', '300'), { bus: 'payments' })
      await earmark.deliver()
      expect(await earmark.wallet().read()).toMatchObject({ balance: '1', version: 1 })
    },
    { config },
  )

  once(
    'an event that overtook its hold is tried again, and in the end kept as a dead letter',
    async (earmark) => {
      const ada = await earmark.funded('100')
      for (const each of ['h', 'late']) await earmark.publish('Sent', sale({ sale: each }))
      await earmark.deliver()
      await ok(ada.hold('h', '60'))
      for (let tries = 2; tries < FUNCTIONS.receivers.maxReceiveCount; tries++) await earmark.deliver()
      expect([(await ada.read()).balance, await earmark.deadLetters()]).toEqual(['40', []])

      expect(await earmark.events('command.')).toEqual([])
      expect(await earmark.deadLetters()).toMatchObject([
        { receiver: 'Sent', event: { detail: { sale: 'late' } }, problem: { code: 'HOLD_NOT_FOUND' } },
      ])
      await ok(ada.hold('late', '40'))
      await earmark.redrive()
      await earmark.deliver()
      expect([(await ada.read()).balance, await earmark.deadLetters()]).toEqual(['0', []])
    },
    { config },
  )

  scenario(
    'releasing an expired hold is done already, but settling one is published as refused, and kept',
    async (earmark) => {
      await ok((await earmark.funded('100')).hold('h', '100', { expiresIn: 1 }))
      await earmark.clock(1000)
      for (const type of ['Dropped', 'Sent']) await earmark.publish(type, sale())
      await earmark.deliver()
      const refusals = await earmark.events('command.')
      const { schemaVersion: _, ...report } = refusals[0].detail
      expect(await earmark.deadLetters()).toMatchObject([
        { id: expect.any(String), ...report, event: { detail: sale() } },
      ])
      expect(refusals).toEqual([
        {
          source: 'earmark',
          detailType: 'command.refused',
          detail: {
            schemaVersion: 1,
            receiver: 'Sent',
            command: { op: 'settle', ledger: 'usd', wallet: 'ada', ref: 'h' },
            problem: expect.objectContaining({ status: 409, code: 'HOLD_EXPIRED' }),
          },
        },
      ])
    },
    { config },
  )

  once(
    'an event that makes no command is published as refused, and its neighbours go on',
    async (earmark) => {
      const bad = [
        line('a', 7.5),
        sale({ id: 'b' }),
        sale({ id: 'c', lines: null }),
        line('no spaces', '1'),
        line('d', '9'.repeat(200_000)),
      ]
      for (const detail of [line('good', '1'), ...bad, line('good', '2'), line('last', '10')])
        await earmark.publish('Used', detail)

      const refusals = (await earmark.events('command.refused')).map(({ detail }) => detail)
      const causes = refusals.map(({ problem }) => problem.field ?? problem.code)
      expect(causes.sort()).toEqual(['IDEMPOTENCY_CONFLICT', 'amount', 'amount', 'amount', 'amount', 'key'])
      expect(refusals.map(({ problem }) => problem.detail).join()).toContain('$.detail.lines[0].amount')
      expect(JSON.stringify(refusals).length).toBeLessThan(10_000)
      expect((await earmark.wallet().read()).owed).toBe('11')
      expect(await earmark.deadLetters()).toHaveLength(6)
    },
    { config },
  )

  scenario(
    'a refund that overtook its capture waits for it',
    async (earmark) => {
      const ada = await earmark.funded('100')
      await ok(ada.hold('h', '100'))
      await earmark.publish('Returned', line('r', '40'))
      await earmark.deliver()
      await ok(ada.capture('h', '30', { final: false }))
      await earmark.deliver()
      await ok(ada.settle('h'))
      expect([await earmark.events('command.'), await earmark.deadLetters()]).toEqual([[], []])
      expect((await ada.read()).balance).toBe('40')
    },
    { config },
  )

  once(
    'a refund is refused at once when no capture can come, and on its last try when none did',
    async (earmark) => {
      const ada = await earmark.funded('100')
      for (const each of ['settled', 'released', 'active']) {
        await ok(ada.hold(each, '10'))
        await earmark.publish('Returned', { ...line(each, '11'), sale: each })
      }
      await ok(ada.settle('settled'))
      await ok(ada.release('released'))
      const kept = async () =>
        (await earmark.deadLetters()).map(({ command, problem }) => `${command.ref} ${problem.code}`)

      await earmark.deliver()
      expect((await kept()).sort()).toEqual(['released EXCEEDS_CAPTURED', 'settled EXCEEDS_CAPTURED'])
      for (let tries = 1; tries < FUNCTIONS.receivers.maxReceiveCount; tries++) await earmark.deliver()
      expect((await kept()).slice(2)).toEqual(['active EXCEEDS_CAPTURED'])
      expect(await earmark.events('command.refused')).toHaveLength(3)
    },
    { config },
  )

  once(
    'a key prefix keeps apart two senders that number their events alike',
    async (earmark) => {
      for (const type of ['Paid', 'Topped', 'Topped']) await earmark.publish(type, line('1001', '5000'))
      for (const id of ['k'.repeat(123), 'k'.repeat(124), '']) await earmark.publish('Topped', line(id, '1'))
      const refusals = (await earmark.events('command.refused')).map(({ detail }) => detail.problem.detail)

      const keys = (await earmark.wallet().entries()).map(({ key }) => key)
      expect(keys).toEqual(['1001', 'bank:1001', `bank:${'k'.repeat(123)}`])
      expect(refusals).toEqual([
        'key has 129 characters with the keyPrefix "bank:", and may have 128',
        expect.stringContaining('key must be 1 to 128'),
      ])
    },
    { config },
  )

  once(
    'an integer in an event means what its digits do',
    async (earmark) => {
      const wallet = await earmark.funded('100', '7')
      await ok(wallet.hold('12', '100'))
      await earmark.publish('Numbered', { customer: 7, sale: 12, till: 3, id: 1001, lines: [{ amount: 30 }] })
      await earmark.deliver()
      await earmark.publish('Numbered', { customer: '7', sale: '12', till: '3', id: '1001', lines: [{ amount: '30' }] })

      expect(await earmark.events('command.')).toEqual([])
      expect((await wallet.entries()).slice(2)).toMatchObject([{ amount: '30', key: '1001', metadata: { till: '3' } }])
    },
    { config },
  )

  once(
    'any other number is refused with its reason',
    async (earmark) => {
      for (const amount of [30.5, -5, 2 ** 53, 0]) await earmark.publish('Paid', line('a', amount))
      await earmark.publish('Paid', line(2 ** 53, 1))
      await earmark.publish('Paid', line('most', 2 ** 53 - 1))
      expect((await earmark.events('command.refused')).map(({ detail }) => detail.problem.detail)).toEqual([
        'amount must be a string or a whole number of minor units, such as 3050 for 30.50, but is 30.5',
        'amount must not be negative, but is -5',
        'amount must be a string, since a JSON number past 9007199254740991 loses digits',
        'amount must be more than "0"',
        'key must be a string, since a JSON number past 9007199254740991 loses digits',
      ])
      expect((await earmark.wallet().read()).balance).toBe('9007199254740991')
    },
    { config },
  )

  const tap = new Tap()
  once(
    "a queue batch's messages for one wallet share a commit",
    async (earmark) => {
      for (let index = 0; index < 20; index++) await earmark.publish('Used', line(`${index}`, '1'))
      await earmark.deliver()
      expect(tap.commits.map((items: Json[]) => items.length)).toEqual([21, 21])
      expect((await earmark.wallet().read()).owed).toBe('20')
    },
    { config, wrap: tap.wrap },
  )
})
