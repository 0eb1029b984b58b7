import { DynamoDBClient } from '@aws-sdk/client-dynamodb'
import { systemClock } from '../../../shared/runtime/clock.js'
import { Deadline } from '../../../shared/runtime/deadline.js'
import type { Client } from '../../../shared/store/dynamo/client.js'
import { documentsOver } from '../../../shared/store/dynamo/client.js'
import type { Repository } from '../../../shared/store/repository.js'
import { createStore } from '../../../shared/store/store.js'
import { LOCAL_TABLE } from '../local/create-table.js'
import { localClientConfig } from '../local/sdk.js'
import { connect, requestHandler } from './aws.js'
import { CliError, EXIT } from './errors.js'
import { callLocal } from './http.js'
import { deploymentOf, type Target } from './target.js'

/** How long calls may go on failing: briefly if none has ever worked, and longer through a throttle or an outage. */
const FIRST_CALL_MS = 3000
const OUTAGE_MS = 60_000

/** The work has no deadline. It gives up only when nothing has been answered for a while. */
function untilOutage(inner: Client) {
  let allowed = FIRST_CALL_MS
  let failingSince: number | undefined
  const send = async (command: Parameters<Client['send']>[0]) => {
    const reply = await inner.send(command).catch((error) => {
      failingSince ??= Date.now()
      throw error
    })
    allowed = OUTAGE_MS
    failingSince = undefined
    return reply
  }
  return { client: { send } as Client, remaining: () => allowed - (Date.now() - (failingSince ?? Date.now())) }
}

async function locate(target: Target, table: string | undefined) {
  if (target.isLocal) {
    if (table !== undefined) throw new CliError('--table is for a deployed stack. Pass --outputs too.', EXIT.usage)
    // A runtime started with --manual has a time of its own.
    const now = Date.parse((await callLocal<{ now: string }>(target, 'clock')).now)
    const inner = new DynamoDBClient({
      ...localClientConfig(`${target.apiUrl}/_local/dynamodb`),
      requestHandler: requestHandler(),
    })
    return { inner, tableName: LOCAL_TABLE, now, source: "a local runtime's" }
  }
  const deployment = deploymentOf(target)
  const tableName = table ?? deployment.get('TableName')
  const inner = await connect(DynamoDBClient, deployment, { maxAttempts: 1 })
  return { inner, tableName, now: Date.now(), source: `${tableName} in ${deployment.get('Region')}` }
}

export interface OpenTable {
  readonly repository: Repository
  readonly now: number
  /** Names the table, for a person. */
  readonly source: string
}

/** It knows no ledgers: each item carries its own unit. */
export async function openTable(target: Target, table?: string): Promise<OpenTable> {
  const { inner, tableName, now, source } = await locate(target, table)
  const { client, remaining } = untilOutage(documentsOver(inner))
  const repository = createStore({ client, tableName, ledgers: {} }).forRequest(new Deadline(systemClock, remaining))
  return { repository, now, source }
}
