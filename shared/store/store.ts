import { DynamoDBClient, type DynamoDBClientConfig } from '@aws-sdk/client-dynamodb'
import type { Ledgers } from '../contract/ledgers.js'
import { INLINE_ROOM } from './open-holds.js'
import type { Patience } from './patience.js'
import { Session } from './session.js'
import { type Client, Table } from './table.js'

export const CALL_TIMEOUT_MS = 2000

/**
 * For every AWS client in a handler. The SDK has no timeout of its own, can sleep for seconds, and would resend a
 * write unseen, so each call is made once and the caller decides about retries.
 */
export const CLIENT_DEFAULTS = {
  maxAttempts: 1,
  requestHandler: { requestTimeout: CALL_TIMEOUT_MS, throwOnRequestTimeout: true },
}

export const createClient = (config?: DynamoDBClientConfig): DynamoDBClient =>
  new DynamoDBClient({ ...CLIENT_DEFAULTS, ...config })

export interface StoreOptions {
  readonly client: Client
  readonly tableName: string
  readonly ledgers: Ledgers
  /** The size up to which a wallet's item takes open holds inline. With 0, every hold spills. */
  readonly inlineRoom?: number
}

export interface Store {
  /** Starts one request's work. Nothing is remembered from one session to the next. */
  open(patience: Patience): Session
}

export const createStore = ({ client, tableName, ledgers, inlineRoom = INLINE_ROOM }: StoreOptions): Store => ({
  open: (patience) => new Session(new Table(client, tableName, patience), ledgers, inlineRoom),
})
