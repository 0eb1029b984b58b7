import { formatAmount } from '../../../../shared/client/amounts.js'
import type { Client } from '../../../../shared/client/client.js'
import { EarmarkError } from '../../../../shared/client/errors.js'
import type { Entry, Ledger, Order } from '../../../../shared/client/types.js'
import { LIMITS } from '../../../../shared/contract/limits.js'
import type { Sorter } from '../../../../shared/rewind/sorted.js'
import { orderOf, refOf } from '../entry-ref.js'
import { limitGarbage } from '../heap.js'
import { ledgerAmong, openApi } from '../open-api.js'
import { withSorters } from '../sorted-rows.js'
import type { TargetFlags } from '../target.js'
import { counted, longColumns, mapped, print, warn, withDigits, withProgress } from '../terminal.js'

export interface FindFlags extends TargetFlags {
  ledger?: string
  json?: boolean
}

type Kind = 'order' | 'entry'

/** Each order's and entry's JSON, or its cells in a table, in the order found. One reference may be on a whole payroll. */
type Rows = Record<Kind, Sorter<string[]>>

const HEADINGS = {
  order: ['order', 'ledger', 'customer', 'status', 'total', 'unit', 'placed at', 'reserves'],
  entry: ['ledger', 'wallet', 'seq', 'type', 'amount', 'unit', 'booked on', 'made at', 'ref', 'order'],
}

/** An order can name a ledger that has since been removed from the configuration. */
const amountIn = (ledger: Ledger | undefined, amount: bigint) =>
  ledger ? [formatAmount(amount, ledger), ledger.unit] : [`${amount}`, 'minor units']

function orderCells(order: Order, ledgers: readonly Ledger[]): string[] {
  const show = (name: string, amount: bigint) =>
    amountIn(
      ledgers.find((ledger) => ledger.name === name),
      amount,
    )
  const reserves = order.reserve.map(
    ({ ledger, wallet, amount }) => `${show(ledger, amount).join(' ')} of ${ledger}/${wallet}`,
  )
  const { id, ledger, customer, status, total, createdAt } = order
  return [id, ledger, customer, status, ...show(ledger, total), createdAt, reserves.join(', ')]
}

function entryCells(entry: Entry, ledger: Ledger): string[] {
  const { wallet, seq, type, amount, bookedOn, at } = entry
  const [ref = '', order = ''] = [refOf(entry), orderOf(entry)]
  return [ledger.name, wallet.id, `${seq}`, type, ...amountIn(ledger, amount), bookedOn, at, ref, order]
}

const names = (order: Order, ledger: string) => [order, ...order.reserve].some((line) => line.ledger === ledger)

function gather(client: Client, reference: string, flags: FindFlags, ledgers: readonly Ledger[], rows: Rows) {
  const wanted = flags.ledger === undefined ? ledgers : [ledgerAmong(ledgers, flags.ledger)]
  const query = { reference, limit: LIMITS.page }
  const counts = { order: 0, entry: 0 }
  const searched: string[] = []

  return withProgress(async (update) => {
    const add = (kind: Kind, found: Order | Entry, ledger: Ledger | undefined, cells: () => string[]) => {
      const scale = { unit: ledger?.unit, exponent: ledger?.exponent }
      const row = flags.json ? [JSON.stringify({ ...found, ...scale }, withDigits)] : cells()
      rows[kind].add([], row)
      if (++counts[kind] % LIMITS.page === 0)
        update(`Found ${counted(counts.order + counts.entry, 'match', 'matches')}`)
    }
    for await (const order of client.orders.list(query)) {
      if (flags.ledger !== undefined && !names(order, flags.ledger)) continue
      const ledger = ledgers.find(({ name }) => name === order.ledger)
      add('order', order, ledger, () => orderCells(order, ledgers))
    }
    for (const ledger of wanted) {
      try {
        for await (const entry of client.entries(ledger.name, query)) {
          add('entry', entry, ledger, () => entryCells(entry, ledger))
        }
        searched.push(ledger.name)
      } catch (error) {
        // A token is also shown the ledgers in which it may read only a wallet of its own.
        if (flags.ledger !== undefined || !(error instanceof EarmarkError) || error.code !== 'FORBIDDEN') throw error
      }
    }
    return { counts, searched }
  })
}

async function* linesOf(reference: string, rows: Rows, counts: Record<Kind, number>): AsyncGenerator<string> {
  const tableOf = (kind: Kind) =>
    longColumns(
      async function* () {
        yield HEADINGS[kind]
        yield* rows[kind].rows()
      },
      kind === 'order' ? [4] : [2, 4],
    )
  if (counts.order > 0) {
    yield `${counted(counts.order, 'order')} placed with ${reference}:`
    yield* tableOf('order')
  }
  if (counts.entry === 0) return
  if (counts.order > 0) yield ''
  yield `${counted(counts.entry, 'entry', 'entries')} with ${reference}:`
  yield* tableOf('entry')
}

export async function find(reference: string, flags: FindFlags): Promise<void> {
  limitGarbage()
  const client = await openApi(flags)
  const ledgers = await client.ledgers().toArray()
  await withSorters(async (newSorter) => {
    const rows: Rows = { order: newSorter(), entry: newSorter() }
    const { counts, searched } = await gather(client, reference, flags, ledgers, rows)
    const listOf = (kind: Kind) => mapped(rows[kind].rows(), ([json = '']) => JSON.parse(json))
    const result = { reference, ledgers: searched, orders: listOf('order'), entries: listOf('entry') }
    await print(flags, result, () => linesOf(reference, rows, counts))
    if (counts.order + counts.entry > 0) return
    await warn([
      `No order or entry has the reference ${reference} in: ${searched.join(', ') || 'no ledger'}.`,
      'It must match whole, and case matters. The index may lag, so try again for something written just now.',
    ])
  })
}
