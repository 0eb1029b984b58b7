import { UnreadableItem } from '../store/errors.js'
import { nameOf, walletOf } from '../store/format/keys.js'
import { readLedger } from '../store/read/ledgers.js'
import type { Repository } from '../store/repository.js'
import { dayOf, UTC } from '../wallets/day.js'
import type { Entry } from '../wallets/entry.js'
import { withDeadlineIn } from '../wallets/expiring/funds.js'
import { accountOf, signed } from '../wallets/legs.js'
import type { Period } from '../wallets/period.js'
import { checkItem, contentOf } from './item-checks.js'
import { scan } from './scan.js'

/** Stands for all of a ledger's wallets together. No declared account can have this name. */
export const WALLETS = 'wallet:*'

export interface TrialBalance {
  readonly ledger: string
  /** As `UNIT/EXPONENT`. */
  readonly unit: string
  readonly timeZone: string
  /** Credits less debits. */
  readonly accounts: Map<string, bigint>
  /** How many entries have legs in those totals. */
  entries: number
  /** What was written off. The account `expired` may have other postings too, if the ledger declares it. */
  expired: bigint
  /** By wallet, the funds that had a deadline when the day ended. */
  readonly expiring: Map<string, bigint>
  closedThrough?: string
  /** The period was closed before the reading began, so these totals will never change. */
  isFinal: boolean
}

export interface TrialBalanceOptions {
  readonly through: string
  readonly now: number
  readonly onProgress?: (entries: number) => void
}

/** AWS refuses the requests of a machine whose clock is further out than this. */
const MOST_SKEW_MS = 15 * 60_000

/** Sums the legs booked through a day, for each ledger that has entries. It stops at an item that it can't read. */
export async function trialBalances(repository: Repository, options: TrialBalanceOptions): Promise<TrialBalance[]> {
  const first = await sumLegs(repository, options)
  const closed = [...first.periods.values()].filter(({ closedThrough }) => closedThrough >= options.through)
  // A period closed during the scan may have let in a backdated posting that the scan had already passed.
  const isRecent = closed.some(({ updatedAt }) => updatedAt > options.now - MOST_SKEW_MS)
  const { balances } = isRecent ? await sumLegs(repository, options) : first

  for (const balance of balances.values()) {
    balance.closedThrough = first.periods.get(balance.ledger)?.closedThrough
    balance.isFinal = closed.some(({ ledger }) => ledger === balance.ledger)
  }
  return [...balances.values()].sort((a, b) => (a.ledger < b.ledger ? -1 : 1))
}

/** A scan gives each wallet's entries in order, so the last one stands. */
function noteExpiring({ expiring }: TrialBalance, { wallet }: Entry): void {
  if (wallet.expiring) expiring.set(wallet.id, withDeadlineIn(wallet))
  else expiring.delete(wallet.id)
}

async function sumLegs(repository: Repository, { through, onProgress }: TrialBalanceOptions) {
  const balances = new Map<string, TrialBalance>()
  const periods = new Map<string, Period>()
  let read = 0

  for await (const page of scan(repository.table, ['entry', 'period'])) {
    for (const found of page.map((item) => checkItem<'entry' | 'period'>(item))) {
      const content = contentOf(found)
      if ('closedThrough' in content) {
        periods.set(content.ledger, content)
        continue
      }
      const { key, unit = '' } = found
      const { ledger } = walletOf(key)
      const balance = balances.get(ledger) ?? {
        ledger,
        unit,
        timeZone: (await readLedger(repository, ledger))?.timeZone ?? UTC,
        accounts: new Map(),
        entries: 0,
        expired: 0n,
        expiring: new Map(),
        isFinal: false,
      }
      balances.set(ledger, balance)
      if (unit !== balance.unit) {
        throw new UnreadableItem(
          `The item ${nameOf(key)} is in ${unit}, but others of its ledger are in ${balance.unit}.`,
        )
      }

      read++
      if (dayOf(content.wallet.at, balance.timeZone) <= through) noteExpiring(balance, content)
      if (!content.legs || content.bookedOn > through) continue
      balance.entries++
      if (content.type === 'wallet.expired') balance.expired += content.amount
      for (const leg of content.legs) {
        const account = leg.account === accountOf(content.wallet) ? WALLETS : leg.account
        balance.accounts.set(account, (balance.accounts.get(account) ?? 0n) + signed(leg))
      }
    }
    onProgress?.(read)
  }
  return { balances, periods }
}
