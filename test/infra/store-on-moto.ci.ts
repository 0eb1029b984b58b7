import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb'
import { expect, onTestFinished, test } from 'vitest'
import { tableDefinition } from '../../infra/tools/local/create-table.js'
import { localClientConfig } from '../../infra/tools/local/sdk.js'
import { ok, startEarmark } from '../support/index.js'
import { startMoto } from './tools.js'

// The embedded engine's transactions are ours, so the store's contract is also checked on an engine that isn't.
const dynamodb = await startMoto()
process.env.EARMARK_TEST_DYNAMODB = dynamodb
await import('../store/contract.test.js')

test('a table that 0.1.0 made on another engine gains the index of references', async () => {
  const released = tableDefinition()
  released.GlobalSecondaryIndexes.pop()
  released.AttributeDefinitions.splice(-2)
  await new DynamoDBClient(localClientConfig(dynamodb)).send(new CreateTableCommand(released))

  const earmark = await startEarmark({ dynamodb })
  onTestFinished(() => earmark.stop())
  await ok(earmark.wallet().credit('1', { reference: 'r' }))
  expect(await earmark.list('/v1/ledgers/usd/entries?reference=r')).toMatchObject([{ seq: 1 }])
})
