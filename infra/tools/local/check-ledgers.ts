import { systemClock } from '../../../shared/runtime/clock.js'
import { Deadline } from '../../../shared/runtime/deadline.js'
import { UnreadableItem } from '../../../shared/store/errors.js'
import { checkLedger } from '../../../shared/store/read/ledgers.js'
import type { Store } from '../../../shared/store/store.js'
import { StartError } from './start-error.js'

const MOST_MS = 30_000

/** Under another unit or time zone every write to a ledger would fail, so it is better said at the start. */
export async function checkLedgers(store: Store, ledgers: readonly string[], now: number): Promise<void> {
  const end = Date.now() + MOST_MS
  const repository = store.forRequest(new Deadline(systemClock, () => end - Date.now()))
  for (const ledger of ledgers) {
    await checkLedger(repository, ledger, now).catch((error) => {
      throw error instanceof UnreadableItem ? new StartError(error.message) : error
    })
  }
}
