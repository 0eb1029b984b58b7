import type { DynamoDBStreamEvent } from 'aws-lambda'
import { describe, expect, test } from 'vitest'
import { BYTES_A_CALL, createBus } from '../../functions/common/bus.js'
import { createPublisher } from '../../functions/publish-events/handler.js'
import { contextFor } from '../../infra/tools/local/lambda.js'
import { systemClock } from '../../shared/runtime/clock.js'
import { Deadline } from '../../shared/runtime/deadline.js'
import { type Earmark, type Json, once, START, times } from '../support/index.js'

/** Stream records for seqs 2 to 26 of one wallet, each numbered as its entry is. */
async function recordsOf(earmark: Earmark): Promise<Json[]> {
  const ada = await earmark.funded('1')
  await earmark.deliver()
  await earmark.runAll(times(25, (index) => ada.command('credit', { key: `${index}`, amount: '1' })))
  const images = await earmark.runtime.cloud.database.readStream()
  return images.map((NewImage, index) => ({ dynamodb: { NewImage, SequenceNumber: `${index + 2}` } }))
}

/** Runs the function on a bus that never takes the entry `refusedSeq`. Gives where the stream is told to resume. */
async function publish(Records: Json[], refusedSeq?: number) {
  const accepted: number[] = []
  const send = async ({ input }: Json) => ({
    Entries: input.Entries.map(({ Detail }: Json) => {
      const { seq } = JSON.parse(Detail)
      return seq === refusedSeq ? { ErrorCode: 'InternalFailure' } : { EventId: `${accepted.push(seq)}` }
    }),
  })
  const handler = createPublisher({
    bus: createBus({ client: { send }, busName: 'bus', source: 'earmark' }),
    clock: { now: () => START, sleep: async () => {}, random: () => 0 },
    telemetry: { log() {}, publish() {} },
  })
  const { batchItemFailures } = await handler({ Records } as DynamoDBStreamEvent, contextFor('publish-events'))
  return { accepted, resumeAt: batchItemFailures.map(({ itemIdentifier }) => Number(itemIdentifier)) }
}

describe('the stream resumes no later than the first record that was not published', () => {
  once('when the bus keeps refusing an entry', async (earmark) => {
    const records = await recordsOf(earmark)
    expect(await publish(records)).toEqual({ accepted: times(25, (index) => index + 2), resumeAt: [] })

    const { accepted, resumeAt } = await publish(records, 15)
    expect(resumeAt).toHaveLength(1)
    expect(resumeAt[0]).toBeLessThanOrEqual(15)
    expect(accepted).toEqual(expect.arrayContaining(times(resumeAt[0] - 2, (index) => index + 2)))
  })

  once("when a record is of a later release's format", async (earmark) => {
    const records = await recordsOf(earmark)
    records[3].dynamodb.NewImage = { ...records[3].dynamodb.NewImage, format: { N: '99' } }
    expect(await publish(records)).toEqual({ accepted: [2, 3, 4], resumeAt: [5] })
  })
})

test.each([
  [0, [10]],
  [1, [9, 1]],
])("ten events that are %i bytes over a call's size go in calls of %j", async (over, expected) => {
  const calls: number[] = []
  const send = async ({ input }: Json) => {
    calls.push(input.Entries.length)
    return { Entries: input.Entries.map(() => ({ EventId: 'id' })) }
  }
  const ofSize = (bytes: number) => ({
    detailType: 'order.amended',
    detail: { id: 'x'.repeat(bytes - '{"id":""}'.length) },
  })
  const events = times(10, (index) => ofSize(BYTES_A_CALL / 10 + (index === 0 ? over : 0)))
  await createBus({ client: { send }, busName: 'bus', source: 'earmark' }).publish(
    events,
    new Deadline(systemClock, () => 60_000),
  )
  expect(calls).toEqual(expected)
})
