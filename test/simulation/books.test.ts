import { expect, test } from 'vitest'
import { dayAt, HOUR, startOf, ZONES } from './model/zones.js'
import { play } from './scene.js'

// Days, references and statements, in the stories that random runs meet too seldom.

const MINUTE = 60_000
const TODAY = { from: '2027-03-15', through: '2027-03-15' }
const seqsOf = (rows) => rows.map(({ seq }) => seq)

test.each(Object.keys(ZONES))("the model's days in %s are those of the zone database", (timeZone) => {
  const format = new Intl.DateTimeFormat('sv', { timeZone })
  const times = Array.from({ length: 48 * 40 }, (_, at) => Date.UTC(2027, 2, 1) + (at * HOUR) / 2)
  expect(times.map((time) => dayAt(time, timeZone))).toEqual(times.map((time) => format.format(time)))
})

test('an order that is approved as it is placed has its reference on both rows of its history', () =>
  play(async (scene) => {
    await scene.order('o', [], 'ada', { approve: true, reference: 'pay-1' })

    expect((await scene.get('changes', { id: 'o' })).data).toMatchObject([
      { type: 'order.placed', reference: 'pay-1' },
      { type: 'order.approved', reference: 'pay-1' },
    ])
  }))

test.each([
  ['open', '2027-04-02', '2027-04-03'],
  ['closed', '2027-04-03', '2027-04-04'],
])("a shipment that is settled after its ledger's midnight, with that day %s", (_, closedThrough, bookedOn) =>
  play(
    async (scene) => {
      await scene.order('o', ['approve', 'ship'])
      await scene.wait(20 * MINUTE)
      expect((await scene.send({ op: 'period', ledger: 'usd', closedThrough })).status).toBe(200)
      await scene.sweep()

      expect((await scene.get('holdEntries', { ref: 'o', query: {} })).data.at(-1)).toMatchObject({
        type: 'hold.captured',
        bookedOn,
      })
    },
    {
      zones: { usd: 'Pacific/Auckland' },
      start: startOf('2027-04-04', 'Pacific/Auckland') - MINUTE,
      rates: { 'event dropped': 1 },
    },
  ),
)

test("a statement's later pages leave out what was backdated after its first", () =>
  play(async (scene) => {
    for (const amount of ['1', '2', '3']) await scene.do('credit', { amount })
    const read = { read: 'statement', ledger: 'usd', wallet: 'ada', query: { ...TODAY, from: '2027-03-14', limit: 1 } }
    const backdate = async () => (await scene.do('credit', { amount: '9', bookedOn: '2027-03-14' })).status === 200

    expect(seqsOf(await scene.list(read, backdate))).toEqual([1, 2, 3])
    expect(seqsOf(await scene.list(read))).toEqual([1, 2, 3, 4, 5])
  }))

test.each([
  ['statement', { query: TODAY }, [1, 3]],
  ['holdEntries', { ref: 'h', query: {} }, [2, 3]],
])('a read of %s has the entries that an eventual query still lacks', (read, fields, seqs) =>
  play(
    async (scene) => {
      await scene.do('credit', { amount: '5' })
      await scene.do('hold', { ref: 'h', amount: '5' })
      await scene.do('settle', { ref: 'h' })
      const stale = []
      scene.network.intercept = (operation, input) => {
        if (operation === 'Query' && !input.ConsistentRead)
          stale.push(scene.database.replica.query(input, undefined, 100).map(({ sk }) => Number(sk)))
        return undefined
      }

      expect(seqsOf((await scene.get(read, fields)).data)).toEqual(seqs)
      expect(stale).not.toEqual([])
      expect(stale.flat()).not.toContain(3)
    },
    { rates: { 'replica lag': 1 }, dropsShortcuts: true },
  ),
)
