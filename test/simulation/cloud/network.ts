import { CALL_TIMEOUT_MS } from '../../../shared/runtime/aws-calls.js'
import type { Scheduler } from '../scheduler.js'
import type { Weather } from '../weather.js'
import { CONFLICT, type Commit, cancelled, checkCount, type Database, NONE, sdkError } from './database.js'
import { nameOf } from './tables.js'

/** What becomes of one call. Times are milliseconds after it is sent. */
export interface Fate {
  /** When it reaches the table. Left out, it never does. */
  arrives?: number
  /** What the caller is told in place of the reply, and when. */
  error?: object
  errorAt?: number
}

export const TIMEOUT = { error: { name: 'TimeoutError' }, errorAt: CALL_TIMEOUT_MS }
const RESET = { name: 'Error', code: 'ECONNRESET' }
const SERVER_ERROR = sdkError('InternalServerError', {}, 500)
const THROTTLED = sdkError('ThrottlingException')

/** The next key of an empty first page. */
const BEGINNING = { pk: '', sk: '' }

/** The document client's commands, by the calls that they make. */
const OPERATIONS = {
  GetCommand: 'GetItem',
  PutCommand: 'PutItem',
  BatchGetCommand: 'BatchGetItem',
  TransactGetCommand: 'TransactGetItems',
  TransactWriteCommand: 'TransactWriteItems',
  QueryCommand: 'Query',
  ScanCommand: 'Scan',
}

/** A fault that lasts, on one wallet alone. `vague` blames every item of a transaction. */
export interface Stuck {
  readonly ledger: string
  readonly wallet: string
  readonly how: 'conflict' | 'throttle' | 'vague' | 'unprocessed'
}

export const isWrite = (operation: string) => operation === 'PutItem' || operation === 'TransactWriteItems'

/** The calls between a handler and DynamoDB, and all that can go wrong with them. */
export class Network {
  /** Lets a test choose the fate of a call. */
  intercept?: (operation: string, input) => Fate | undefined
  /** Every call is throttled until then. */
  downUntil = 0
  stuck?: Stuck

  constructor(
    private readonly scheduler: Scheduler,
    private readonly weather: Weather,
    private readonly database: Database,
  ) {}

  send(command, onCommit: (commit: Commit) => void, isAlive = () => true): Promise<object> {
    const { scheduler } = this
    const operation = OPERATIONS[command.constructor.name]
    const { arrives, error, errorAt } =
      this.intercept?.(operation, command.input) ??
      this.#fateIfStuck(operation, command.input) ??
      this.#fate(operation, command.input)
    const deadline = scheduler.now + CALL_TIMEOUT_MS

    return new Promise((resolve, reject) => {
      const tell = (ms: number, settle, value) => scheduler.wake(ms, () => isAlive() && settle(value))
      const answer = (settle, value, wait = 0) => {
        if (error) return
        const ms = wait + this.#latency()
        if (scheduler.now + ms < deadline) tell(ms, settle, value)
        else tell(Math.max(0, deadline - scheduler.now), reject, TIMEOUT.error)
      }
      if (error) tell(errorAt ?? this.#latency(), reject, error)
      if (arrives === undefined) return

      scheduler.after(arrives, () => {
        try {
          if (!isWrite(operation)) return this.#read(operation, command.input, (reply) => answer(resolve, reply))
          const commit = this.database[operation === 'PutItem' ? 'put' : 'transact'](command.input)
          if (commit) onCommit(commit)
          answer(resolve, {}, commit ? commit.visibleAt - scheduler.now : 0)
        } catch (failure) {
          // A real error is a violation, or a request that DynamoDB would never take.
          if (failure instanceof Error) throw failure
          answer(reject, failure)
        }
      })
    })
  }

  #latency(): number {
    const { chance } = this.weather
    return this.weather.strikes('slow call') ? chance.spread(10, 600) : 0.5 + 3 * chance.next()
  }

  #isStuck({ pk }): boolean {
    return pk === `wallet#${this.stuck?.ledger}#${this.stuck?.wallet}`
  }

  #fateIfStuck(operation: string, input): Fate | undefined {
    const how = this.stuck?.how
    if (!how) return undefined
    if (how === 'unprocessed') {
      // DynamoDB refuses a read outright when it can serve none of it.
      const keys = input.Key ? [input.Key] : Object.values(input.RequestItems ?? {})[0]?.Keys
      return keys?.every((key) => this.#isStuck(key)) ? { error: THROTTLED } : undefined
    }
    if (operation !== 'TransactWriteItems') return undefined
    const areStuck = input.TransactItems.map(({ Put, Delete, ConditionCheck }) =>
      this.#isStuck(Put?.Item ?? (Delete ?? ConditionCheck).Key),
    )
    if (!areStuck.includes(true)) return undefined
    const reason = how === 'conflict' ? CONFLICT : { Code: 'ThrottlingError' }
    return { error: cancelled(areStuck.map((isStuck) => (isStuck || how === 'vague' ? reason : NONE))) }
  }

  #fate(operation: string, input): Fate {
    const { weather } = this
    const { chance } = weather
    const unknown = () => (chance.odds(0.3) ? TIMEOUT : { error: chance.pick([RESET, SERVER_ERROR]) })
    const blame = (reason: object) => {
      const culprit = chance.pick(input.TransactItems)
      return cancelled(input.TransactItems.map((each) => (each === culprit ? reason : NONE)))
    }

    if (this.scheduler.now < this.downUntil) return { error: THROTTLED }
    if (weather.strikes('throttle')) {
      return { error: input.TransactItems && chance.odds(0.5) ? blame({ Code: 'ThrottlingError' }) : THROTTLED }
    }
    if ((input.TransactItems || isWrite(operation)) && weather.strikes('transaction conflict')) {
      return { error: input.TransactItems ? blame(CONFLICT) : sdkError('TransactionConflictException') }
    }
    if (!isWrite(operation)) return weather.strikes('read lost') ? unknown() : { arrives: this.#latency() }
    if (weather.strikes('write lost')) return unknown()
    if (weather.strikes('write applied, reply lost')) return { arrives: 0.4, ...unknown() }
    if (weather.strikes('write lands late')) return { arrives: chance.spread(5, 40_000), ...unknown() }
    return { arrives: this.#latency() }
  }

  /** A read of several items is no snapshot, so it is made in two parts, with time between them. */
  #read(operation: string, input, reply: (value: object) => void): void {
    const { database, scheduler, weather } = this
    const { chance } = weather
    if (operation === 'GetItem') {
      reply({ Item: database.get(input.Key) })
    } else if (operation === 'TransactGetItems') {
      reply({
        Responses: database.getTogether(input.TransactItems.map(({ Get }) => Get.Key)).map((Item) => ({ Item })),
      })
    } else if (operation === 'BatchGetItem') {
      const [[table, { Keys }]] = Object.entries(input.RequestItems)
      checkCount(Keys.map(nameOf))
      const served = weather.strikes('unprocessed keys') ? chance.pick(Keys) : undefined
      const [early, late, left] = [[], [], []]
      for (const key of Keys) {
        const isUnserved = this.stuck?.how === 'unprocessed' && this.#isStuck(key)
        if (isUnserved || (served && key !== served && chance.odds(0.5))) left.push(key)
        else if (chance.odds(0.5)) early.push(database.get(key))
        else late.push(key)
      }
      scheduler.after(this.#latency(), () => {
        const items = [...late.map((key) => database.get(key)), ...early].filter(Boolean)
        reply({ Responses: { [table]: items }, UnprocessedKeys: left.length > 0 ? { [table]: { Keys: left } } : {} })
      })
    } else if (operation === 'Query' || operation === 'Scan') {
      const table = input.ConsistentRead ? database.table : database.replica
      const rows = input.IndexName ? database.indexes[input.IndexName] : table
      const read = (start, limit) => rows[operation === 'Scan' ? 'scan' : 'query'](input, start, limit)
      const { ExclusiveStartKey = BEGINNING, Limit = 500 } = input
      if (weather.strikes('empty page')) return void reply({ Items: [], LastEvaluatedKey: ExclusiveStartKey })
      const start = ExclusiveStartKey === BEGINNING ? undefined : ExclusiveStartKey

      // A page may also end sooner than was asked, as it does at 1 MB.
      const limit = !weather.isCalm && weather.rates['empty page'] && chance.odds(0.1) ? chance.whole(1, Limit) : Limit
      const early = read(start, chance.whole(1, Math.min(limit, 20)))
      if (early.length === 0) return void reply({ Items: [] })
      scheduler.after(this.#latency(), () => {
        const page = [...early, ...read(early.at(-1), limit - early.length)]
        // The only filter that is sent lists starts of the partition key.
        const starts = input.FilterExpression ? Object.values(input.ExpressionAttributeValues) : ['']
        const Items = page.filter(({ pk }) => starts.some((start) => pk.startsWith(start)))
        reply({ Items, LastEvaluatedKey: page.length === limit ? rows.keyOf(page.at(-1)) : undefined })
      })
    } else {
      throw new Error(`The simulated table doesn't serve ${operation}`)
    }
  }
}
