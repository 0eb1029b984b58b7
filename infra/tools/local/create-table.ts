import {
  CreateTableCommand,
  type CreateTableCommandInput,
  DescribeTableCommand,
  UpdateTableCommand,
} from '@aws-sdk/client-dynamodb'
import { systemClock } from '../../../shared/runtime/clock.js'
import type { Client } from '../../../shared/store/dynamo/client.js'
import { INDEXES, TABLE_KEYS } from '../../../shared/store/format/schema.js'

export const LOCAL_TABLE = 'earmark'

const keySchema = ({ partition, sort }: { partition: string; sort: string }) => [
  { AttributeName: partition, KeyType: 'HASH' as const },
  { AttributeName: sort, KeyType: 'RANGE' as const },
]

export function tableDefinition(TableName = LOCAL_TABLE): CreateTableCommandInput {
  const attributes = new Set(
    [TABLE_KEYS, ...Object.values(INDEXES)].flatMap(({ partition, sort }) => [partition, sort]),
  )
  return {
    TableName,
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: keySchema(TABLE_KEYS),
    AttributeDefinitions: [...attributes].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
    GlobalSecondaryIndexes: Object.entries(INDEXES).map(([IndexName, keys]) => ({
      IndexName,
      KeySchema: keySchema(keys),
      Projection: { ProjectionType: 'KEYS_ONLY' },
    })),
  }
}

/** Creates the table if it is missing, adds any index that an earlier release didn't give it, and waits until it can be used. */
export async function ensureTable(client: Client, TableName = LOCAL_TABLE): Promise<void> {
  const definition = tableDefinition(TableName)
  await client.send(new CreateTableCommand(definition)).catch((error) => {
    if (error.name !== 'ResourceInUseException') throw error
  })
  async function indexesOnceReady() {
    for (;;) {
      const { Table } = await client.send(new DescribeTableCommand({ TableName }))
      if (Table?.TableStatus !== 'CREATING') return Table?.GlobalSecondaryIndexes?.map(({ IndexName }) => IndexName)
      await systemClock.sleep(20)
    }
  }
  const present = (await indexesOnceReady()) ?? []
  const { AttributeDefinitions, GlobalSecondaryIndexes = [] } = definition
  for (const Create of GlobalSecondaryIndexes.filter(({ IndexName }) => !present.includes(IndexName))) {
    await client.send(
      new UpdateTableCommand({ TableName, AttributeDefinitions, GlobalSecondaryIndexUpdates: [{ Create }] }),
    )
  }
}
