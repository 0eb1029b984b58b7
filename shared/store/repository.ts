import type { Ledgers } from '../contract/ledgers.js'
import type { Deadline } from '../runtime/deadline.js'
import { Table } from './dynamo/table.js'
import type { Codec } from './format/envelope.js'
import type { Item, Key } from './format/keys.js'

export interface StoreSettings {
  readonly ledgers: Ledgers
  /** The size up to which a wallet's item takes open holds inline. With 0, every hold spills. */
  readonly inlineRoom: number
  /** The most lapsed holds in one wallet that a command records before it is decided. */
  readonly mostLapsed: number
  /** The ledgers whose stored unit and time zone are known to be the configured ones, so that an instance checks once. */
  readonly fixedLedgers: Set<string>
}

/** The table as one request sees it: its calls end by the request's deadline, and its items are checked for their units. */
export class Repository {
  constructor(
    readonly table: Table,
    readonly settings: StoreSettings,
  ) {}

  get deadline(): Deadline {
    return this.table.deadline
  }

  /** The same, for at most `ms` from now. */
  within(ms: number): Repository {
    const { client, name, deadline } = this.table
    return new Repository(new Table(client, name, deadline.within(ms)), this.settings)
  }

  decode<T>(codec: Codec<T>, item: Item): T {
    return codec.decode(item, this.settings.ledgers)
  }

  async get<T>(codec: Codec<T>, key: Key): Promise<T | undefined> {
    const item = await this.table.get(key)
    return item && this.decode(codec, item)
  }

  /** For items that never change. One can show after the rest of its commit, so those that are absent are waited for. */
  async getExpected<T>(codec: Codec<T>, keys: readonly Key[]): Promise<(T | undefined)[]> {
    const visible = await this.table.getEach(keys)
    const late = await this.table.getTogether(keys.filter((_, at) => !visible[at]))
    return visible.map((item) => item ?? late.shift()).map((item) => item && this.decode(codec, item))
  }
}
