import type { CancellationReason, ThrottlingReason } from '@aws-sdk/client-dynamodb'
import { unmarshall } from '@aws-sdk/util-dynamodb'
import { IndexNotReady } from '../errors.js'
import type { Item } from '../format/keys.js'
import type { IndexName } from '../format/schema.js'

// The SDK's errors are translated here and nowhere else.

/** Nothing was written. Items are given by their position in the request. */
export interface Rejection {
  readonly kind: 'rejected'
  /** Each item whose condition failed, as it now is if DynamoDB said. */
  readonly stale: ReadonlyMap<number, Item | undefined>
  /** Those, and the items that were locked or throttled. */
  readonly atFault: readonly number[]
  readonly raced: boolean
}

export type Failure =
  | Rejection
  /** It may have been written, or may yet be. */
  | { readonly kind: 'unknown' }
  /** Trying again won't help. */
  | { readonly kind: 'fatal' }

interface SdkError {
  name?: string
  message?: string
  code?: string
  Item?: CancellationReason['Item']
  CancellationReasons?: CancellationReason[]
  /** One exception spells it differently from the others. */
  ThrottlingReasons?: ThrottlingReason[]
  throttlingReasons?: ThrottlingReason[]
  $metadata?: { httpStatusCode?: number }
}

const THROTTLES = ['ThrottlingException', 'ProvisionedThroughputExceededException', 'RequestLimitExceeded']

/** Faults in the program, which no network or service causes. */
const BUGS = [TypeError, RangeError, ReferenceError]

function reasonsOf({ name = '', Item, CancellationReasons = [] }: SdkError): CancellationReason[] | undefined {
  if (name === 'TransactionCanceledException') return CancellationReasons
  if (name === 'ConditionalCheckFailedException') return [{ Code: 'ConditionalCheckFailed', Item }]
  if (name === 'TransactionConflictException') return [{ Code: 'TransactionConflict' }]
  if (THROTTLES.includes(name)) return []
}

function rejection(reasons: readonly CancellationReason[]): Rejection {
  const stale = new Map<number, Item | undefined>()
  for (const [at, { Code, Item }] of reasons.entries()) {
    // The document client leaves the items in an error as they were on the wire.
    if (Code === 'ConditionalCheckFailed') stale.set(at, Item && (unmarshall(Item) as Item))
  }
  const atFault = reasons.flatMap(({ Code = 'None' }, at) => (Code === 'None' ? [] : [at]))
  const raced = stale.size > 0 || reasons.some(({ Code }) => Code === 'TransactionConflict')
  return { kind: 'rejected', stale, atFault, raced }
}

export function classify(thrown: unknown): Failure {
  const error = thrown as SdkError
  const reasons = reasonsOf(error)
  if (reasons) return reasons.some(({ Code }) => Code === 'ValidationError') ? { kind: 'fatal' } : rejection(reasons)
  // A reply whose body was cut off has a status, but doesn't say what was refused.
  if (error.name === 'TransactionInProgressException' || error.code === 'ECONNRESET') return { kind: 'unknown' }

  const status = error.$metadata?.httpStatusCode ?? 0
  const isOurFault =
    (status >= 400 && status < 500 && status !== 408) ||
    error.name === 'CredentialsProviderError' ||
    BUGS.some((bug) => thrown instanceof bug)
  return { kind: isOurFault ? 'fatal' : 'unknown' }
}

export const mayPass = (error: unknown): boolean => classify(error).kind !== 'fatal'

export function obstacleIn(error: unknown): 'locked' | 'throttled' | 'other' {
  const failure = classify(error)
  if (failure.kind !== 'rejected') return 'other'
  return failure.raced ? 'locked' : 'throttled'
}

/** DynamoDB tells these from a malformed query only by its words. */
const INDEX_STATES = [
  ['Cannot read from backfilling global secondary index', 'DynamoDB is still building it. Try again later.'],
  [
    'The table does not have the specified index',
    'the table lacks it. Unless it has just been added, add it as in "From 0.1.0" in docs/upgrading.md.',
  ],
] as const

/** What a query of an index failed by: `IndexNotReady`, or else the error as it is. */
export function indexFailure(cause: unknown, index: IndexName): unknown {
  const { name, message = '' } = cause as SdkError
  const [, state] = INDEX_STATES.find(([words]) => name === 'ValidationException' && message.includes(words)) ?? []
  return state ? new IndexNotReady(`This request needs the index "${index}", and ${state}`, { cause }) : cause
}

const THROTTLED_ITEMS = ['ThrottlingError', 'ProvisionedThroughputExceeded']

/** Why DynamoDB throttled a call, if it did. A cancelled transaction has only a code and a message for each item. */
export function throttlesIn(thrown: unknown): (ThrottlingReason & { detail?: string })[] {
  const { name = '', message, ThrottlingReasons, throttlingReasons, CancellationReasons = [] } = thrown as SdkError
  const given = ThrottlingReasons ?? throttlingReasons ?? []
  if (given.length > 0) return given
  if (THROTTLES.includes(name)) return [{ reason: name, detail: message }]
  const items = CancellationReasons.filter(({ Code = '' }) => THROTTLED_ITEMS.includes(Code))
  return items.map(({ Code, Message }) => ({ reason: Code, detail: Message }))
}
