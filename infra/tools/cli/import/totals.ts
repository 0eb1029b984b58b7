import type { Client } from '../../../../shared/client/client.js'
import type { Wallet } from '../../../../shared/client/types.js'
import { LIMITS } from '../../../../shared/contract/limits.js'
import { hasExpired, unexpiredSumOf } from './balances.js'
import type { Checked } from './check.js'
import { stillHeld } from './hold-rows.js'
import { eachAtOnce, ROWS_AT_ONCE, where } from './pool.js'

export interface Totals {
  balance: bigint
  owed: bigint
  held: bigint
  captured: bigint
}

export const noTotals = (): Totals => ({ balance: 0n, owed: 0n, held: 0n, captured: 0n })

/** `expiring` is part of the balance. What has `expired` is not, and is not imported. */
export function totalsOfFiles({ balances, holds }: Checked, now: number) {
  const totals = noTotals()
  const expired = { amount: 0n, lines: [] as number[] }
  let expiring = 0n
  for (const rows of balances) {
    for (const row of rows) {
      const { line, balance, expiresAt } = row
      if (balance <= 0n) totals.owed -= balance
      else if (hasExpired(row, now)) {
        expired.amount += balance
        expired.lines.push(line)
      } else {
        totals.balance += balance
        if (expiresAt !== undefined) expiring += balance
      }
    }
  }
  expired.lines.sort((a, b) => a - b)
  for (const row of holds) {
    totals.held += stillHeld(row, now)
    totals.captured += row.captured
  }
  return { files: totals, expiring, expired }
}

/** What the files' wallets hold now, and how many of them no longer have the balance of their rows. */
export async function readBack(
  client: Client,
  ledger: string,
  { balances }: Checked,
  now: number,
  onWallet: () => void,
) {
  const totals = { balance: 0n, owed: 0n, held: 0n, differing: 0 }
  const unread = new Set(balances.wallets())
  const add = ({ id, balance, owed, held }: Wallet) => {
    if (!unread.delete(id)) return
    totals.balance += balance
    totals.owed += owed
    totals.held += held
    if (balance - owed !== unexpiredSumOf(balances.rowsOf(id), now)) totals.differing++
    onWallet()
  }
  // The list is the quicker way to many wallets, but it lags, and lacks those that were never written.
  if (unread.size > LIMITS.page) {
    for await (const wallet of client.wallets(ledger, { limit: LIMITS.page })) add(wallet)
  }
  const rest = where(balances.wallets(), (id) => unread.has(id))
  await eachAtOnce(ROWS_AT_ONCE, rest, async (id) => add(await client.wallet(ledger, id).get()))
  return totals
}
