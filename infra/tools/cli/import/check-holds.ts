import { formatAmount } from '../../../../shared/client/amounts.js'
import type { Balances } from './balances.js'
import { BadRow, readId } from './cells.js'
import { HOLDS, plain } from './columns.js'
import { Cover } from './cover.js'
import { HoldRows } from './hold-rows.js'
import { eachAtOnce, ROWS_AT_ONCE } from './pool.js'
import type { Reader, Sources } from './reader.js'

interface Owners {
  readonly balances: Balances
  readonly unread: ReadonlySet<string>
}

export async function checkHolds(reader: Reader, sources: Sources, { balances, unread }: Owners) {
  const holds = new HoldRows()
  const file = sources.holds
  if (file === undefined) return { holds, hasOwnDeadlineHeader: false }

  const show = (amount: bigint) => formatAmount(amount, sources.exponent)
  const lines = new Map<string, number>()
  const cover = new Cover(balances, sources)

  const headers = await reader.eachRow(file, [HOLDS], (read) => {
    const { line, cells } = read
    const [wallet, ref] = [readId('wallet', cells.wallet), readId('ref', cells.ref)]
    const amount = read.amount('amount')
    const captured = cells.captured ? read.amount('captured') : 0n
    const expiresAt = read.deadline()
    if (amount <= 0n) throw new BadRow(`amount ${show(amount)} must be more than zero.`)
    if (captured < 0n || captured > amount) {
      throw new BadRow(`captured ${show(captured)} must be from zero to the amount, ${show(amount)}.`)
    }
    const owner = balances.firstOf(wallet)
    const name = [owner?.line ?? `#${wallet}`, ref].join('#')
    const earlier = lines.get(name)
    if (earlier) throw new BadRow(`The hold ${ref} of ${wallet} is a duplicate of line ${earlier}.`)
    lines.set(name, line)
    if (unread.has(wallet)) return
    if (!owner) throw new BadRow(`The wallet ${wallet} has no row in ${sources.balances}. Add one, even if it is 0.`)

    const row = { line, wallet, ref, amount, captured, expiresAt }
    holds.push(row)
    cover.take(row, owner)
  })
  await eachAtOnce(ROWS_AT_ONCE, cover.shortfalls.entries(), async ([wallet, shortfall]) => {
    if (await sources.isNew(wallet)) reader.problems.push({ file, ...shortfall })
  })
  return { holds, hasOwnDeadlineHeader: plain(headers.expiresAt ?? 'expiresAt') !== 'expiresat' }
}
