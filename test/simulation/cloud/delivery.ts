import { LocalBus } from '../../../infra/local/bus.js'
import { FUNCTIONS } from '../../../shared/contract/functions.js'
import { fill } from '../../../shared/contract/receivers.js'
import type { Item } from '../../../shared/store/keys.js'
import { PUBLISHED_PREFIXES } from '../../../shared/store/schema.js'
import { checkMessages, checkPublished } from '../checker/events.js'
import type { Call, Job } from '../checker/history.js'
import type { World } from '../world.js'

interface Message {
  readonly messageId: string
  readonly body: string
  readonly job: Job
  receives: number
}

/** All that follows a commit: the stream, the bus and the receivers' queue. */
export class Delivery {
  readonly bus: LocalBus
  readonly #shards = [0, 1].map(() => ({ records: [], isRead: false }))
  readonly #ready: Message[] = []
  #serial = 0
  #messagesOut = 0

  constructor(private readonly world: World) {
    const clock = { now: () => world.scheduler.now }
    this.bus = new LocalBus(world.config, clock, (message) => this.#route(message))
  }

  get isIdle(): boolean {
    return this.#messagesOut === 0 && this.#shards.every(({ isRead }) => !isRead)
  }

  /** An item's records keep their order, and a transaction's arrive apart. */
  stream(NewImage: Item): void {
    const { pk, sk } = NewImage
    if (!PUBLISHED_PREFIXES.some((prefix) => pk.S.startsWith(prefix))) return
    const shard = this.#shards[(pk.S.charCodeAt(pk.S.length - 1) + sk.S.charCodeAt(sk.S.length - 1)) % 2]
    shard.records.push({ dynamodb: { NewImage, SequenceNumber: `${++this.#serial}` } })
    if (shard.isRead) return
    shard.isRead = true
    this.world.scheduler.spawn(this.world.weather.chance.spread(20, 1000), () => this.#publish(shard))
  }

  async #publish(shard): Promise<void> {
    const { functions, scheduler, weather } = this.world
    while (shard.records.length > 0) {
      const Records = shard.records.slice(0, FUNCTIONS['publish-events'].batchSize)
      const { result } = await functions.invoke('publish-events', { Records })
      if (result && !weather.strikes('stream batch repeated')) {
        const failed = result.batchItemFailures[0]?.itemIdentifier
        const failedAt = Records.findIndex(({ dynamodb }) => dynamodb.SequenceNumber === failed)
        shard.records.splice(0, failed ? failedAt : Records.length)
      }
      await scheduler.sleep(250)
    }
    shard.isRead = false
  }

  putEvents({ Entries }, call: Call, isAlive: () => boolean): Promise<object> {
    const { scheduler, weather, history } = this.world
    if (Entries.length > 10) scheduler.fail(history.violation(call, 'sent more than 10 events in a call'))
    return new Promise((resolve, reject) =>
      scheduler.wake(weather.chance.spread(3, 30), () => {
        const results = Entries.map(({ Source: source, DetailType: detailType, Detail }) => {
          if (weather.strikes('PutEvents entry refused')) return { ErrorCode: 'InternalFailure' }
          const detail = JSON.parse(Detail)
          checkPublished(history, call, detailType, detail)
          return { EventId: this.bus.put({ source, detailType, detail }) }
        })
        if (!isAlive()) return
        if (weather.strikes('PutEvents reply lost')) reject(new Error('socket hang up'))
        else resolve({ Entries: results })
      }),
    )
  }

  #route({ receiver, event }): void {
    const { weather, config } = this.world
    const template = config.receivers.find(({ name }) => name === receiver)?.command
    const job = template
      ? { intent: fill(template, event).command, actor: `receiver:${receiver}` }
      : { intent: { op: 'finish', id: event.detail.id }, actor: 'earmark' }
    if (weather.strikes('event dropped')) return

    for (let copies = weather.strikes('event doubled') ? 2 : 1; copies > 0; copies--) {
      let delay = 10
      if (weather.strikes('event reordered')) delay = weather.chance.spread(10, 2000)
      if (weather.strikes('event late')) delay = weather.chance.spread(2000, 600_000)
      this.#messagesOut++
      this.#offer(
        { messageId: `${++this.#serial}`, body: JSON.stringify({ receiver, event }), job, receives: 0 },
        delay,
      )
    }
  }

  #offer(message: Message, delay: number): void {
    const { scheduler, weather } = this.world
    scheduler.after(delay, () => {
      if (this.#ready.push(message) % FUNCTIONS.receivers.batchSize !== 1) return
      scheduler.spawn(weather.chance.spread(1, 300), () => this.#receive())
    })
  }

  async #receive(): Promise<void> {
    const { functions, history, weather } = this.world
    const messages = this.#ready.splice(0, FUNCTIONS.receivers.batchSize)
    const Records = messages.map(({ messageId, body }) => ({ messageId, body, eventSource: 'aws:sqs' }))
    const jobs = messages.map(({ job }) => job)
    const { call, result } = await functions.invoke('receivers', { Records }, jobs)

    const failed = new Set(result?.batchItemFailures.map(({ itemIdentifier }) => itemIdentifier))
    const areDone = messages.map(({ messageId }) => Boolean(result) && !failed.has(messageId))
    if (result) checkMessages(history, call, areDone)
    for (const [at, message] of messages.entries()) {
      if (!areDone[at] && ++message.receives < FUNCTIONS.receivers.maxReceiveCount) {
        // Whole seconds, so that retries meet in one batch.
        this.#offer(message, 10_000 - (this.world.scheduler.now % 5000))
        continue
      }
      this.#messagesOut--
      weather.count(areDone[at] ? 'messages done' : 'messages dead-lettered')
    }
  }
}
