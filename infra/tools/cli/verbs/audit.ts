import { type AuditProgress, type AuditReport, audit as auditTable } from '../../../../shared/audit/audit.js'
import { subjectOf } from '../../../../shared/audit/report.js'
import { presentHold } from '../../../../shared/contract/present.js'
import { iso } from '../../../../shared/contract/problems.js'
import { remaining } from '../../../../shared/wallets/hold.js'
import { showAge } from '../arguments.js'
import { CliError, EXIT } from '../errors.js'
import { limitGarbage } from '../heap.js'
import { openTable } from '../open-table.js'
import { findTarget, type TargetFlags } from '../target.js'
import { columns, counted, print, scaleOf, withProgress } from '../terminal.js'

export interface AuditFlags extends TargetFlags {
  table?: string
  books?: string
  olderThan: number
  limit: number
  json?: boolean
}

const statusOf = ({ items, entries, rechecked }: AuditProgress) =>
  `Scanned ${counted(items, 'item')} and folded ${counted(entries, 'entry', 'entries')}` +
  (rechecked > 0 ? `; second scan at ${counted(rechecked, 'item')}` : '')

const unlisted = (count: number, listed: number) =>
  count > listed ? [`  and ${count - listed} more: raise --limit to list them`] : []

function linesOf(report: AuditReport, age: string): string[] {
  const { ledgers, findings, findingCount, oldHolds, oldHoldCount } = report
  const totals = ledgers.map(({ ledger, unit: stored, wallets, entries, balance, held, owed }) => {
    const { unit, show } = scaleOf(stored)
    return [ledger, unit, `${wallets}`, `${entries}`, show(balance), show(held), show(owed)]
  })
  const holds = oldHolds.map(({ wallet, hold }) => [
    subjectOf(wallet),
    hold.ref,
    scaleOf(ledgers.find(({ ledger }) => ledger === wallet.ledger)?.unit ?? '').show(remaining(hold)),
    hold.actor,
    iso(hold.createdAt),
  ])

  const lines = [`Audited ${counted(report.items, 'item')}, with ${counted(report.orders, 'order')}.`]
  if (totals.length > 0) {
    const heading = ['ledger', 'unit', 'wallets', 'entries', 'balance', 'held', 'owed']
    lines.push('', ...columns([heading, ...totals], [2, 3, 4, 5, 6]))
  }
  for (const { ledger, unit, expiring } of ledgers) {
    if (expiring) lines.push(`Of the balance in ${ledger}, ${scaleOf(unit).show(expiring)} has a deadline.`)
  }
  lines.push('', `${counted(oldHoldCount, 'active hold')} older than ${age}${oldHoldCount > 0 ? ':' : '.'}`)
  if (holds.length > 0)
    lines.push(...columns([['wallet', 'ref', 'remaining', 'placed by', 'placed at'], ...holds], [2]))
  return [
    ...lines,
    ...unlisted(oldHoldCount, oldHolds.length),
    '',
    findingCount === 0 ? 'No findings.' : `${counted(findingCount, 'finding')}:`,
    ...findings.map(({ code, subject, detail }) => `  ${code}  ${subject}: ${detail}`),
    ...unlisted(findingCount, findings.length),
  ]
}

export async function audit(flags: AuditFlags): Promise<void> {
  limitGarbage()
  const opened = await openTable(findTarget(flags), flags.table)
  const { repository, now } = opened
  const ofCopy =
    flags.books === undefined ? undefined : await (await import('../books/check.js')).checkCopy(flags, opened)
  const ofTable = await withProgress((update) =>
    auditTable(repository, {
      holdsPlacedBefore: flags.olderThan === undefined ? undefined : now - flags.olderThan,
      most: flags.limit,
      onProgress: (progress) => update(statusOf(progress)),
    }),
  )

  const report = {
    ...ofTable,
    findings: [...ofTable.findings, ...(ofCopy?.findings ?? [])].slice(0, flags.limit),
    findingCount: ofTable.findingCount + (ofCopy?.count ?? 0),
  }
  const result = {
    ...report,
    ledgers: report.ledgers.map((totals) => ({ ...totals, ...scaleOf(totals.unit) })),
    oldHolds: report.oldHolds.map(({ wallet, hold }) => ({
      ledger: wallet.ledger,
      wallet: wallet.id,
      ...presentHold(hold),
    })),
  }
  await print(flags, result, () => linesOf(report, showAge(flags.olderThan)))
  if (report.findingCount > 0) {
    throw new CliError(
      `The audit has ${counted(report.findingCount, 'finding')}. "earmark audit --help" explains each code.`,
      EXIT.damage,
    )
  }
}
