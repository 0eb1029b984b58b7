import { ScanCommand, type ScanCommandInput } from '@aws-sdk/lib-dynamodb'
import type { Table } from '../store/dynamo/table.js'
import type { Item } from '../store/format/keys.js'
import type { LastingKind } from '../store/format/kinds.js'
import type { IndexName } from '../store/format/schema.js'

const PAGE_SIZE = 1000

/**
 * Every item of these kinds, or of any, a page at a time and in no useful order. It is no snapshot: it has every
 * item that existed throughout, each as of some moment. The next page of each segment is fetched while the caller works.
 */
export function scan(table: Table, kinds: readonly LastingKind[] = [], segments = 1): AsyncGenerator<Item[]> {
  const input: ScanCommandInput = { TableName: table.name, ConsistentRead: true, Limit: PAGE_SIZE }
  if (kinds.length > 0) {
    input.FilterExpression = kinds.map((kind) => `begins_with(pk, :${kind})`).join(' OR ')
    input.ExpressionAttributeValues = Object.fromEntries(kinds.map((kind) => [`:${kind}`, `${kind}#`]))
  }
  const inputs = Array.from({ length: segments }, (_, Segment) => ({ ...input, Segment, TotalSegments: segments }))
  return pagesOf(table, inputs)
}

/** The keys that an index lists, which may lag. */
export const scanIndex = (table: Table, IndexName: IndexName): AsyncGenerator<Item[]> =>
  pagesOf(table, [{ TableName: table.name, IndexName }])

async function* pagesOf(table: Table, inputs: readonly ScanCommandInput[]): AsyncGenerator<Item[]> {
  const fetchFrom = (input: ScanCommandInput, ExclusiveStartKey?: ScanCommandInput['ExclusiveStartKey']) => {
    const send = () => table.client.send(new ScanCommand({ ...input, ExclusiveStartKey }))
    const fetched = table.retry(send).then((page) => ({ input, page }))
    // It may fail before it is awaited, or never be.
    fetched.catch(() => {})
    return fetched
  }

  const underWay = new Map(inputs.map((input) => [input, fetchFrom(input)]))
  while (underWay.size > 0) {
    const { input, page } = await Promise.race(underWay.values())
    underWay.delete(input)
    if (page.LastEvaluatedKey) underWay.set(input, fetchFrom(input, page.LastEvaluatedKey))
    yield (page.Items ?? []) as Item[]
  }
}
