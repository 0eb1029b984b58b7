import { formatAmount } from '../../../../shared/client/amounts.js'
import { Amounts, BadRow, type DecimalMark, readId, readTime } from './cells.js'
import { HoldRows, stillHeld } from './hold-rows.js'
import { type Columns, openSheet, type Row } from './sheet.js'

export interface BalanceRow {
  readonly line: number
  readonly wallet: string
  /** Includes what is held. Below zero, it is owed. */
  readonly balance: bigint
}

export interface Problem {
  readonly file: string
  readonly line: number
  readonly cause: string
}

export interface Sources {
  readonly balances: string
  readonly holds?: string
  readonly exponent: number
  /** Where a deadline that is given as a day starts. */
  readonly timeZone: string
  readonly decimalMark?: DecimalMark
  /** By the service's clock. */
  readonly now: number
}

/** The rows are kept, so that what is written is what was checked, whatever happens to the files meanwhile. */
export interface Checked {
  readonly balances: ReadonlyMap<string, BalanceRow>
  readonly holds: HoldRows
  readonly problems: readonly Problem[]
  readonly ignoredColumns: readonly string[]
}

const BALANCES = { required: ['wallet', 'balance'], optional: [] } as const
const HOLDS = { required: ['wallet', 'ref', 'amount'], optional: ['captured', 'expiresAt'] } as const

const TOTAL = /^((grand|sub)?[-_]?totals?|totale|totaal|sum|summe|gesamt):?$/i

/** Reads both files to their ends, and finds every row that can't be imported. */
export async function checkFiles(sources: Sources, onRow: (count: number) => void): Promise<Checked> {
  const show = (amount: bigint) => formatAmount(amount, sources.exponent)
  const balances = new Map<string, BalanceRow>()
  const holds = new HoldRows()
  const problems: Problem[] = []
  const ignoredColumns: string[] = []
  let count = 0

  async function eachRow<Name extends string>(
    file: string,
    columns: Columns<Name>,
    take: (row: Row<Name>, amounts: Amounts) => void,
  ) {
    const { rows, delimiter, ignored } = await openSheet(file, columns)
    const amounts = new Amounts(sources.exponent, delimiter, sources.decimalMark)
    ignoredColumns.push(...ignored)
    for await (const row of rows) {
      onRow(++count)
      try {
        if (row.fault) throw new BadRow(row.fault)
        take(row, amounts)
      } catch (error) {
        if (!(error instanceof BadRow)) throw error
        problems.push({ file, line: row.line, cause: error.message })
      }
    }
  }

  /** The lines of the wallets whose balance can't be read, so that their holds aren't blamed for it. */
  const unread = new Map<string, number>()
  let sum = 0n
  await eachRow(sources.balances, BALANCES, ({ line, cells }, amounts) => {
    const wallet = readId('wallet', cells.wallet)
    const earlier = balances.get(wallet)?.line ?? unread.get(wallet)
    if (earlier) throw new BadRow(`The wallet ${wallet} is a duplicate of line ${earlier}.`)
    let balance: bigint
    try {
      balance = amounts.read('balance', cells.balance)
    } catch (error) {
      unread.set(wallet, line)
      throw error
    }
    if (TOTAL.test(wallet) && balance === sum) throw new BadRow('It is the total of the rows above. Remove it.')
    sum += balance
    balances.set(wallet, { line, wallet, balance })
  })

  const holdLines = new Map<string, number>()
  const held = new Map<BalanceRow, bigint>()
  if (sources.holds !== undefined) {
    await eachRow(sources.holds, HOLDS, ({ line, cells }, amounts) => {
      const [wallet, ref] = [readId('wallet', cells.wallet), readId('ref', cells.ref)]
      const amount = amounts.read('amount', cells.amount)
      const captured = cells.captured ? amounts.read('captured', cells.captured) : 0n
      const expiresAt = cells.expiresAt ? readTime('expiresAt', cells.expiresAt, sources.timeZone) : undefined
      if (amount <= 0n) throw new BadRow(`amount ${show(amount)} must be more than zero.`)
      if (captured < 0n || captured > amount) {
        throw new BadRow(`captured ${show(captured)} must be from zero to the amount, ${show(amount)}.`)
      }
      const owner = balances.get(wallet)
      const name = [owner?.line ?? `#${wallet}`, ref].join('#')
      const earlier = holdLines.get(name)
      if (earlier) throw new BadRow(`The hold ${ref} of ${wallet} is a duplicate of line ${earlier}.`)
      holdLines.set(name, line)
      if (unread.has(wallet)) return
      if (!owner) throw new BadRow(`The wallet ${wallet} has no row in ${sources.balances}. Add one, even if it is 0.`)

      const row = { line, wallet, ref, amount, captured, expiresAt }
      holds.push(row)
      const rest = stillHeld(row, sources.now)
      if (rest === 0n) return
      const total = (held.get(owner) ?? 0n) + rest
      if (total > owner.balance) {
        throw new BadRow(`The holds of ${wallet} come to ${show(total)}, above its balance of ${show(owner.balance)}.`)
      }
      held.set(owner, total)
    })
  }
  return { balances, holds, problems, ignoredColumns }
}
