import { UTC } from './day.js'
import type { Decision } from './decision.js'
import type { Entry } from './entry.js'
import { GuardViolation } from './guard.js'
import { type Hold, hasLapsed, SERVICE } from './hold.js'
import { expire } from './operations/expire.js'
import { writeOff } from './operations/write-off.js'
import { type Books, post } from './post.js'
import { isRefusal } from './refusal.js'
import type { Wallet } from './wallet.js'

// What time alone does to a wallet. A command stores these entries and a read only computes them, so the two agree.

function entriesOf(books: Books, decision: Decision): readonly Entry[] {
  const posted = post(books, decision)
  if (isRefusal(posted)) throw new GuardViolation(`An expiry was refused: ${posted.refused}`)
  return posted.entries
}

/** When entries are written, and so the day that they are booked on. */
export type Recording = Pick<Books, 'now' | 'timeZone'>

/** Writes off the funds that were due by `asOf`. */
export const lapseFunds = (wallet: Wallet, when: Recording, asOf = when.now): readonly Entry[] =>
  entriesOf({ wallet, ...when, asOf, actor: SERVICE }, writeOff(wallet, asOf))

/** It takes effect as of the hold's deadline, however late it is recorded: funds that were good then still pay a debt. */
export function lapseHold(wallet: Wallet, hold: Hold | undefined, when: Recording): readonly Entry[] {
  if (!hold || !hasLapsed(hold, when.now)) return []
  const earlier = lapseFunds(wallet, when, hold.expiresAt)
  const books = { wallet: earlier.at(-1)?.wallet ?? wallet, hold, ...when, asOf: hold.expiresAt, actor: SERVICE }
  return [...earlier, ...entriesOf(books, expire(books))]
}

/** What a read shows of a wallet with funds that expire, given its lapsed holds, soonest first. */
export function afterLapses(stored: Wallet, lapsed: readonly Hold[], now: number): Wallet {
  // The entries are thrown away, so their day doesn't matter.
  const when = { now, timeZone: UTC }
  const freed = lapsed.reduce((wallet, hold) => lapseHold(wallet, hold, when).at(-1)?.wallet ?? wallet, stored)
  const { balance, held, owed, expiring } = lapseFunds(freed, when).at(-1)?.wallet ?? freed
  return { ...stored, balance, held, owed, expiring }
}
