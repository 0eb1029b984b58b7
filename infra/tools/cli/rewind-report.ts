import { iso } from '../../../shared/contract/problems.js'
import type { Plan } from '../../../shared/rewind/plan.js'
import type { Undone } from '../../../shared/rewind/undone.js'
import type { Kind } from '../../../shared/store/format/kinds.js'
import { columns, counted, longColumns, mapped, print, scaleOf } from './terminal.js'

export interface ReportFlags {
  readonly apply?: boolean
  readonly all?: boolean
  readonly json?: boolean
}

const MOST_LISTED = 1000

/** The kinds of item that an operator knows. The others only repeat what these say. */
const NAMES = {
  wallet: 'wallets',
  entry: 'entries',
  hold: 'holds',
  key: 'keys',
  order: 'orders',
  budget: 'budgets',
  period: 'periods',
} satisfies Partial<Record<Kind, string>>

async function* first<T>(count: number, all: AsyncIterable<T>): AsyncGenerator<T> {
  let left = count
  for await (const each of all) {
    if (left-- <= 0) return
    yield each
  }
}

function cellsOf(row: Undone, units: Plan['units']): string[] {
  const { at, type, actor, ledger = '', wallet, order, amount, lines = [], closedThrough } = row
  const shown = (value: string, of: string) => scaleOf(units.get(of) ?? '').show(BigInt(value))
  const subject = wallet === undefined ? (order === undefined ? ledger : `order ${order}`) : `${ledger}/${wallet}`
  const facts = (['ref', 'key', 'id', 'counterparty', 'reference'] as const).flatMap((name) =>
    row[name] === undefined ? [] : `${name} ${row[name]}`,
  )
  const what = [
    ...(amount === undefined ? [] : [shown(amount, ledger)]),
    ...lines.map((line) => `${shown(line.amount, line.ledger)} ${line.ledger}/${line.wallet}`),
    ...(closedThrough === undefined ? [] : [`through ${closedThrough}`]),
  ]
  return [at, type, subject, actor, [...what, ...facts].join(', ')]
}

const mostListed = ({ all }: ReportFlags) => (all ? Number.POSITIVE_INFINITY : MOST_LISTED)

const undoneJson = (flags: ReportFlags, { undone }: Plan) => ({
  undoneCount: undone.count,
  undone: first(mostListed(flags), undone.rows()),
})

async function* undoneLines(flags: ReportFlags, { to, undone, units }: Plan): AsyncGenerator<string> {
  if (undone.count === 0) return
  const most = mostListed(flags)
  yield `${flags.apply ? 'Undid' : 'Would undo'} ${counted(undone.count, 'change')} made after ${iso(to)}:`
  yield* longColumns(() => mapped(first(most, undone.rows()), (row) => cellsOf(row, units)))
  if (undone.count > most) yield `  and ${undone.count - most} more: --all lists them`
  yield ''
}

export const printUndone = (flags: ReportFlags, plan: Plan): Promise<void> =>
  print(flags, { to: iso(plan.to), applied: false, ...undoneJson(flags, plan) }, () => undoneLines(flags, plan))

/** `file` has the items that were removed or replaced. */
export function printReport(flags: ReportFlags, plan: Plan, file: string | undefined): Promise<void> {
  const { edits, inexactCount } = plan
  const { apply: applied = false } = flags
  const to = iso(plan.to)
  const counts = Object.entries(NAMES).map(
    ([kind, name]) => [name, edits.counts.get(kind as Kind) ?? { removed: 0, restored: 0 }] as const,
  )

  async function* lines(): AsyncGenerator<string> {
    yield* undoneLines(flags, plan)
    const rows = counts.flatMap(([name, { removed, restored }]) =>
      removed + restored > 0 ? [[name, `${removed}`, `${restored}`]] : [],
    )
    if (rows.length > 0) yield* [...columns([['', 'removed', 'put back'], ...rows], [1, 2]), '']
    if (inexactCount > 0) {
      yield `${counted(inexactCount, 'order')} can't be rebuilt exactly:`
      yield* mapped(plan.inexact(), ({ order, detail }) => `  order ${order}: ${detail}`)
      yield ''
    }
    if (edits.size === 0 && !plan.isResumed) yield `There is nothing to undo after ${to}.`
    else if (!applied) yield `Nothing was changed. To rewind to ${to}, add --apply.`
    else yield `Rewound to ${to}.${file ? ` What was removed or replaced is in ${file}` : ''}`
  }

  const inexact = { inexactCount, inexact: plan.inexact() }
  const result = {
    to,
    applied,
    file: file ?? null,
    items: plan.items,
    ...Object.fromEntries(counts),
    ...inexact,
    ...undoneJson(flags, plan),
  }
  return print(flags, result, lines)
}
