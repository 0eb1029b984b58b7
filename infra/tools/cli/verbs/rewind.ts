import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { iso } from '../../../../shared/contract/problems.js'
import { applyRewind } from '../../../../shared/rewind/apply.js'
import { Unreachable } from '../../../../shared/rewind/context.js'
import type { ClosedThrough } from '../../../../shared/rewind/periods.js'
import { type Plan, planRewind } from '../../../../shared/rewind/plan.js'
import type { NewSorter } from '../../../../shared/rewind/sorted.js'
import { CliError, EXIT } from '../errors.js'
import { limitGarbage } from '../heap.js'
import { withNewFile } from '../new-file.js'
import { type RestoredFlags, type RestoredTable, withRestoredTable } from '../restored-table.js'
import { printReport, printUndone, type ReportFlags } from '../rewind-report.js'
import { withSorters } from '../sorted-rows.js'
import { findTarget, type TargetFlags } from '../target.js'
import { counted, mapped, warn, withProgress, writeAll } from '../terminal.js'

export interface RewindFlags extends TargetFlags, RestoredFlags, ReportFlags {
  to: number
  closedThrough?: ClosedThrough[]
  save?: string
}

/** A run that follows a killed one must leave that one's file alone: only it has what is gone already. */
function unusedName(to: number): string {
  for (let run = 1; ; run++) {
    const name = `rewind-${iso(to).replace(/[-:]|\.000/g, '')}-${run}.jsonl`
    if (!existsSync(name)) return name
  }
}

/** Gives its path once it is on disk. */
async function save({ to, edits }: Plan, wanted: string | undefined): Promise<string> {
  const path = resolve(wanted ?? unusedName(to))
  await withNewFile('--save', path, async (file) => {
    await file.chmod(0o600)
    await writeAll(
      mapped(edits.originals(), (item) => `${JSON.stringify(item)}\n`),
      (text) => file.writeFile(text),
    )
    await file.sync()
  })
  return path
}

async function rewindTable({ repository, restoredAt }: RestoredTable, flags: RewindFlags, newSorter: NewSorter) {
  limitGarbage()
  const { to, closedThrough, apply } = flags
  const plan = await withProgress((update) =>
    planRewind(repository, {
      ...{ to, restoredAt, closedThrough, newSorter },
      onProgress: ({ items, entries }) =>
        update(`Scanned ${counted(items, 'item')} and folded ${counted(entries, 'entry', 'entries')}`),
    }),
  ).catch((error) => {
    throw error instanceof Unreachable ? new CliError(error.message, EXIT.usage) : error
  })

  if (plan.damage) {
    // The table that a restore replaces is often damaged, and only it knows all that was lost.
    if (!apply) await printUndone(flags, plan)
    throw new CliError(`The table can't be rewound. ${plan.damage.message}`, EXIT.damage)
  }

  const { size } = plan.edits
  await warn([`Scanned ${counted(plan.items, 'item')}, and found ${size.toLocaleString('en-US')} to change.`])
  const file = apply && size > 0 ? await save(plan, flags.save) : undefined
  if (file) await warn([`Saved what will be removed or replaced to ${file}`])
  if (apply) {
    await withProgress((update) =>
      applyRewind(repository.table, plan, (count) =>
        update(`Changed ${count.toLocaleString('en-US')} of ${counted(size, 'item')}`),
      ),
    )
  }

  await printReport(flags, plan, file)
  if (plan.inexactCount > 0) {
    const advice = 'docs/upgrading.md says what to check.'
    throw new CliError(
      `An earlier release didn't record enough about ${counted(plan.inexactCount, 'order')}. ${advice}`,
      EXIT.damage,
    )
  }
}

export const rewind = (flags: RewindFlags): Promise<void> =>
  withRestoredTable(findTarget(flags), flags, (table) =>
    withSorters((newSorter) => rewindTable(table, flags, newSorter)),
  )
