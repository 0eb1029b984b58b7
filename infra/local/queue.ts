import { randomUUID } from 'node:crypto'
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda'
import { FUNCTIONS } from '../../shared/contract/functions.js'
import type { QueueMessage } from '../../shared/contract/receivers.js'

interface Message {
  readonly messageId: string
  readonly body: string
  receives: number
  retryAt: number
}

const { batchSize, maxReceiveCount } = FUNCTIONS.receivers

/** Stands in for the receivers' queue and its dead letters. */
export class LocalQueue {
  #ready: Message[] = []
  #waiting: Message[] = []
  readonly #dead: Message[] = []

  constructor(private readonly receive: (event: SQSEvent) => Promise<SQSBatchResponse>) {}

  get deadLetters(): QueueMessage[] {
    return this.#dead.map(({ body }) => JSON.parse(body))
  }

  send(message: QueueMessage): void {
    this.#ready.push({ messageId: randomUUID(), body: JSON.stringify(message), receives: 0, retryAt: 0 })
  }

  /** Makes the messages that failed earlier ready again, if their wait is over by `time`. */
  wake(time: number): void {
    this.#ready = [...this.#waiting.filter(({ retryAt }) => retryAt <= time), ...this.#ready]
    this.#waiting = this.#waiting.filter(({ retryAt }) => retryAt > time)
  }

  /** Gives how many dead letters went back on the queue. */
  redrive(): number {
    const moved = this.#dead.splice(0)
    for (const message of moved) this.#ready.push({ ...message, receives: 0 })
    return moved.length
  }

  /** Delivers each ready message once, and says whether there were any. */
  async drain(): Promise<boolean> {
    const messages = this.#ready.splice(0)
    for (let at = 0; at < messages.length; at += batchSize) {
      const batch = messages.slice(at, at + batchSize)
      const Records = batch.map((message) => ({
        messageId: message.messageId,
        body: message.body,
        attributes: { ApproximateReceiveCount: `${++message.receives}` },
        eventSource: 'aws:sqs',
      }))
      const { batchItemFailures } = await this.receive({ Records } as SQSEvent)
      const failed = new Set(batchItemFailures.map(({ itemIdentifier }) => itemIdentifier))
      for (const message of batch.filter(({ messageId }) => failed.has(messageId))) {
        // Soon at first, since someone is watching, and about five minutes in all.
        message.retryAt = Date.now() + message.receives ** 2 * 1000
        ;(message.receives < maxReceiveCount ? this.#waiting : this.#dead).push(message)
      }
    }
    return messages.length > 0
  }
}
