import sqsPartialBatchFailure from '@middy/sqs-partial-batch-failure'
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda'
import type { Config } from '../../shared/contract/config.js'
import { execute } from '../../shared/service/execute.js'
import type { Task } from '../../shared/service/task.js'
import type { Store } from '../../shared/store/store.js'
import { isRefusal } from '../../shared/wallets/refusal.js'
import type { Bus } from '../common/bus.js'
import { handlerFor, type Invocation, type Surroundings } from '../common/invocation.js'
import { jobFor } from './job.js'

export interface ReceiversOptions extends Surroundings {
  readonly store: Store
  readonly bus: Bus
  readonly config: Pick<Config, 'ledgers' | 'receivers'>
}

/** Kept back from the commands, so that one stuck wallet doesn't stop the others' refusals from being published. */
const PUBLISHING_MS = 3000

export function createReceivers({ store, bus, config, ...surroundings }: ReceiversOptions) {
  async function receive({ Records }: SQSEvent, { patience, log, report }: Invocation) {
    const circumstances = { ledgers: config.ledgers, now: patience.clock.now() }
    const jobs = await Promise.allSettled(
      Records.map(async ({ body }) => jobFor(body, config.receivers, circumstances)),
    )

    // All go through the loop together, so that the messages for one wallet share a commit.
    const tasks = jobs.flatMap((job) =>
      job.status === 'fulfilled' && !isRefusal(job.value.task) ? [job.value.task] : [],
    )
    const session = store.open(patience.within(patience.remaining() - PUBLISHING_MS))
    const results = await execute({ session, report }, tasks as Task<unknown>[])

    const outcomes = await Promise.allSettled(
      jobs.map(async (job) => {
        if (job.status === 'rejected') throw job.reason
        const { task, onRefusal } = job.value
        const result = isRefusal(task) ? task : results[tasks.indexOf(task)]
        const event = isRefusal(result) ? onRefusal(result) : undefined
        if (!event) return
        await bus.publish([event], patience)
        patience.count('CommandsRefused')
      }),
    )
    for (const [at, outcome] of outcomes.entries()) {
      if (outcome.status === 'fulfilled') continue
      log('warn', 'A message will be tried again', { messageId: Records[at]?.messageId, cause: String(outcome.reason) })
    }
    return outcomes
  }

  return handlerFor<SQSEvent, SQSBatchResponse>(surroundings, receive, sqsPartialBatchFailure({ logger: () => {} }))
}
