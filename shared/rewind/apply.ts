import type { Table, Write } from '../store/dynamo/table.js'
import { type Item, keyOf } from '../store/format/keys.js'
import { REWINDING, REWINDING_KEY } from '../store/format/rewinding.js'
import { MAX_ITEMS } from '../store/format/schema.js'
import { commitId } from '../store/write/commit.js'
import { REWIND_COMMIT } from './context.js'
import type { Edit } from './edits.js'
import type { Plan } from './plan.js'
import { inBatches } from './sorted.js'

const WRITES_AT_ONCE = 8
/** Well within a transaction's 4 MB, however the content is escaped. */
const LENGTH_A_WRITE = 200_000

const weigh = ({ after }: Edit) => Math.max(after?.data?.length ?? 0, LENGTH_A_WRITE / MAX_ITEMS)

const asWrite = ({ before, after }: Edit): Write =>
  after ? { key: keyOf(after), put: after } : { key: keyOf(before as Item), remove: true }

/**
 * Stores a plan's edits. Each leaves its item as it was at the moment, so a table that has only some of them is one
 * more torn backup, and a new plan finishes the work.
 */
export async function applyRewind(table: Table, plan: Plan, onWritten?: (count: number) => void): Promise<void> {
  const { to, edits, isResumed, damage } = plan
  if (damage) throw damage
  if (edits.size === 0 && !isResumed) return
  // Nothing else writes to the table, so a write needs no condition and is safe to repeat.
  const store = (some: readonly Edit[]) => table.retry(() => table.write(some.map(asWrite), commitId()))

  const mark = REWINDING.encode(REWINDING_KEY, { to }, { commit: REWIND_COMMIT, ledgers: {} })
  await store([{ after: mark }])
  let written = 0
  for (const stage of edits.stages) {
    const batches = inBatches(stage, LENGTH_A_WRITE, weigh)
    // A writer that fails closes `batches`, which stops the others.
    const writers = Array.from({ length: WRITES_AT_ONCE }, async () => {
      for await (const batch of batches) {
        await store(batch)
        written += batch.length
        onWritten?.(written)
      }
    })
    await Promise.allSettled(writers)
    await Promise.all(writers)
  }
  await store([{ before: mark }])
}
