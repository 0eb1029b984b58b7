import { createApi } from '../../../functions/api/handler.js'
import { createBus } from '../../../functions/common/bus.js'
import { createSweeper } from '../../../functions/expire-overdue/handler.js'
import { createPublisher } from '../../../functions/publish-events/handler.js'
import { createDeadLetterQueue } from '../../../functions/receivers/dead-letter-queue.js'
import { createReceivers } from '../../../functions/receivers/handler.js'
import { contextFor } from '../../../infra/tools/local/lambda.js'
import type { FunctionName } from '../../../shared/contract/functions.js'
import { createStore } from '../../../shared/store/store.js'
import type { Call, Job } from '../checker/history.js'
import type { World } from '../world.js'

const FACTORIES = {
  api: createApi,
  receivers: createReceivers,
  'publish-events': createPublisher,
  'expire-overdue': createSweeper,
}

export const TABLE = 'earmark'

/** One instance of a real handler, with a clock of its own. */
class Instance {
  readonly skew: number
  readonly handler
  call: Call
  isAlive = true
  onDeath = () => {}

  constructor(name: FunctionName, world: World) {
    const { scheduler, weather, network, history, config, settings } = world
    const { chance } = weather
    this.skew = weather.strikes('clock skew') ? chance.whole(-settings.mostSkew, settings.mostSkew) : 0

    const isAlive = () => this.isAlive
    const never = () => new Promise(() => {})
    const mortal = (send) => ({
      send: (command) => {
        if (!this.isAlive) return never()
        if (!weather.strikes('handler killed')) return send(command)
        // It dies just before this call, or with the call on its way.
        this.isAlive = false
        if (chance.odds(0.5)) send(command)
        scheduler.wake(chance.spread(1, 500), this.onDeath)
        return never()
      },
    })
    const client = mortal((command) => {
      const { call } = this
      return network.send(command, (commit) => world.committed(call, commit), isAlive)
    })
    const events = mortal((command) => world.delivery.putEvents(command.input, this.call, isAlive))
    const letters = mortal((command) => world.delivery.sendLetter(command.input, this.call, isAlive))

    this.handler = FACTORIES[name]({
      config,
      store: createStore({
        client,
        tableName: TABLE,
        ledgers: config.ledgers,
        inlineRoom: settings.inlineRoom,
        mostLapsed: settings.mostLapsed,
      }),
      bus: createBus({ client: events, busName: 'earmark', source: config.eventSource }),
      deadLetters: createDeadLetterQueue({ client: letters, queueUrl: 'dead-letters' }),
      clock: {
        now: () => Math.floor(scheduler.now) + this.skew,
        sleep: (ms) => new Promise((resolve) => scheduler.wake(ms, () => this.isAlive && resolve())),
        random: () => chance.next(),
      },
      telemetry: {
        publish() {},
        log: (level, _message, { error }) => {
          // No fault here is an excuse for an internal error, but the bus may refuse until the publisher gives up.
          if (level !== 'error' || name === 'publish-events') return
          if (settings.expectsErrors) return void world.errors.push(error)
          scheduler.fail(history.violation(this.call, `logged an error: ${error?.stack ?? JSON.stringify(error)}`))
        },
      },
    })
  }
}

/** Lambda: an instance serves one request at a time, and instances share nothing. */
export class Functions {
  readonly #idle: Record<string, Instance[]> = {}

  constructor(private readonly world: World) {}

  /** Gives no `result` if the handler was killed. */
  async invoke(name: FunctionName, event: object, jobs: Job[] = [], asked?: object): Promise<{ call: Call; result? }> {
    const { scheduler, weather, history } = this.world
    // One can be killed while idle, in a read ahead that its last request left behind.
    const idle = this.#idle[name]?.filter(({ isAlive }) => isAlive) ?? []
    this.#idle[name] = idle
    const instance = idle.splice(weather.chance.whole(0, idle.length - 1), 1)[0] ?? new Instance(name, this.world)
    const call = history.begin(name, instance.skew, jobs, asked)
    const context = contextFor(name, () => scheduler.now)
    instance.call = call

    const result = await new Promise((resolve, reject) => {
      instance.onDeath = () => resolve(undefined)
      instance.handler(event, context).then(resolve, reject)
    })
    if (!instance.isAlive) {
      history.note(call, 'was killed')
      return { call }
    }
    if (context.getRemainingTimeInMillis() < 0) throw history.violation(call, 'ran past its deadline')
    this.#idle[name].push(instance)
    return { call, result }
  }
}
