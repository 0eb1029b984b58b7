import type { Write } from '../dynamo/table.js'
import { versionOf } from '../format/envelope.js'
import { ledgerKey, periodKey } from '../format/keys.js'
import { LEDGER } from '../format/ledger-items.js'
import { checkLedger } from '../read/ledgers.js'
import type { Repository } from '../repository.js'
import { commit, commitId } from './commit.js'

/**
 * Comes before an instance's first write to a ledger. It is a commit of its own, since it has nothing to be undone
 * with, and in another's transaction it would take room and make unrelated wallets race.
 */
export async function fixLedger(repository: Repository, name: string, now: number): Promise<void> {
  const { table, settings, deadline } = repository
  const key = ledgerKey(name)
  for (let failures = 1; ; failures++) {
    const fixing = await checkLedger(repository, name, now)
    if (!fixing) return

    const { ledger, stored, period } = fixing
    const id = commitId()
    const put = LEDGER.encode(key, ledger, { commit: id, ledgers: settings.ledgers })
    const writes: Write[] = [{ key, put, expect: versionOf(stored) }]
    // An instance that still counts UTC's days may be closing the one that is today in the new zone.
    if (ledger.beganInUtc && ledger.timeZone) writes.push({ key: periodKey(name), expect: period?.version ?? 0 })
    if (await commit(table, writes, id)) await deadline.pause(failures)
    else settings.fixedLedgers.add(name)
  }
}
