import type { Ledgers } from '../contract/ledgers.js'
import { LIMITS } from '../contract/limits.js'
import type { Deadline } from '../runtime/deadline.js'
import type { Client } from './dynamo/client.js'
import { Table } from './dynamo/table.js'
import { INLINE_ROOM } from './format/open-holds.js'
import { Repository, type StoreSettings } from './repository.js'

export interface StoreOptions extends Partial<Pick<StoreSettings, 'inlineRoom' | 'mostLapsed'>> {
  readonly client: Client
  readonly tableName: string
  readonly ledgers: Ledgers
}

export interface Store {
  /** Nothing is remembered from one request to the next, but which ledgers are fixed. */
  forRequest(deadline: Deadline): Repository
}

export function createStore(options: StoreOptions): Store {
  const { client, tableName, ledgers, inlineRoom = INLINE_ROOM, mostLapsed = LIMITS.lapsedHolds } = options
  const settings = { ledgers, inlineRoom, mostLapsed, fixedLedgers: new Set<string>() }
  return { forRequest: (deadline) => new Repository(new Table(client, tableName, deadline), settings) }
}
