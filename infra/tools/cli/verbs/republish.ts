import pLimit from 'p-limit'
import { EVENTS_A_CALL } from '../../../../functions/common/bus.js'
import { eventsOf } from '../../../../functions/publish-events/handler.js'
import { checkItem, contentOf } from '../../../../shared/audit/item-checks.js'
import { scan } from '../../../../shared/audit/scan.js'
import type { OutgoingEvent } from '../../../../shared/contract/events.js'
import { iso } from '../../../../shared/contract/problems.js'
import type { Item } from '../../../../shared/store/format/keys.js'
import { CliError, EXIT } from '../errors.js'
import { limitGarbage } from '../heap.js'
import { openBus } from '../open-bus.js'
import { openTable } from '../open-table.js'
import { findTarget, type TargetFlags } from '../target.js'
import { counted, print, withProgress } from '../terminal.js'

export interface RepublishFlags extends TargetFlags {
  since: number
  until?: number
  dryRun?: boolean
  json?: boolean
}

const CALLS_AT_ONCE = 4

/**
 * The table has only an order's latest change. One that changed again after the span may have lost an event within
 * it, so it counts too.
 */
function isWithin(item: Item, { since, until = Number.POSITIVE_INFINITY }: RepublishFlags): boolean {
  const content = contentOf(checkItem<'entry' | 'order'>(item))
  const [first, last] =
    'wallet' in content ? [content.wallet.at, content.wallet.at] : [content.order.createdAt, content.order.updatedAt]
  return last >= since && first <= until
}

const inCalls = (events: readonly OutgoingEvent[]) =>
  Array.from({ length: Math.ceil(events.length / EVENTS_A_CALL) }, (_, at) =>
    events.slice(at * EVENTS_A_CALL, (at + 1) * EVENTS_A_CALL),
  )

export async function republish(flags: RepublishFlags): Promise<void> {
  const { since, until, dryRun } = flags
  if (until !== undefined && until < since) throw new CliError('--until is before --since. Swap them.', EXIT.usage)
  const target = findTarget(flags)
  limitGarbage()
  const { repository, now } = await openTable(target)
  if (since > now + 1000) {
    throw new CliError(`--since ${iso(since)} is in the future. Give the time at which the outage began.`, EXIT.usage)
  }
  const publish = dryRun ? undefined : await openBus(target)

  let found = 0
  await withProgress(async (update) => {
    let read = 0
    for await (const page of scan(repository.table, ['entry', 'order'])) {
      const events = page.filter((item) => isWithin(item, flags)).flatMap(eventsOf)
      if (publish) await pLimit(CALLS_AT_ONCE).map(inCalls(events), publish)
      found += events.length
      read += page.length
      update(`Read ${counted(read, 'item')}, with ${counted(found, 'event')} in the span`)
    }
  })

  const span = { since: iso(since), until: until === undefined ? null : iso(until) }
  await print(flags, { ...span, found, published: dryRun ? 0 : found }, () => [
    `${dryRun ? 'Would publish' : 'Published'} ${counted(found, 'event')} from ${span.since} to ${span.until ?? 'now'}.`,
  ])
}
