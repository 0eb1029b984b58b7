import { Inspector } from '../audit/inspector.js'
import { scan } from '../audit/scan.js'
import type { LedgerConfig } from '../contract/ledgers.js'
import { iso } from '../contract/problems.js'
import { UnreadableItem } from '../store/errors.js'
import { type Item, idOf, walletOf } from '../store/format/keys.js'
import { isHousekeeping, kindOf, type LastingKind, traitsOf } from '../store/format/kinds.js'
import { LEDGER } from '../store/format/ledger-items.js'
import { REWINDING, REWINDING_KEY } from '../store/format/rewinding.js'
import { ENTRY } from '../store/format/wallet-items.js'
import type { Repository } from '../store/repository.js'
import { Budgets } from './budgets.js'
import { type Context, Unreachable } from './context.js'
import { Edits } from './edits.js'
import { Keys } from './keys.js'
import { type Inexact, Orders } from './orders.js'
import { type ClosedThrough, Periods } from './periods.js'
import type { NewSorter } from './sorted.js'
import { UndoneList } from './undone.js'
import { Wallets } from './wallets.js'

export interface RewindOptions {
  readonly to: number
  /** The time that the table was restored to. Left out, its latest commit must show that this was late enough. */
  readonly restoredAt?: number
  readonly closedThrough?: readonly ClosedThrough[]
  readonly newSorter: NewSorter
  /** Is told how many items have been scanned, and how many entries have been folded since. */
  readonly onProgress?: (progress: { readonly items: number; readonly entries: number }) => void
}

export interface Plan {
  readonly to: number
  readonly items: number
  /** An earlier run was stopped halfway. */
  readonly isResumed: boolean
  /** The first that was met. The plan then has only its list of what came after the moment, and can't be applied. */
  readonly damage?: UnreadableItem
  readonly edits: Edits
  readonly undone: UndoneList
  readonly inexactCount: number
  inexact(): AsyncGenerator<Inexact>
  /** As `UNIT/EXPONENT`, by ledger. */
  readonly units: ReadonlyMap<string, string>
}

/** For the slowest commit to land, for clocks that differ, and for the minute by which a backup's items may. */
const SETTLING_MS = 5 * 60_000

function checkRestorePoint(to: number, restoredAt: number): void {
  if (restoredAt - to >= SETTLING_MS) return
  throw new Unreachable(
    `The table is as of ${iso(restoredAt)}, which is less than five minutes after ${iso(to)}, so it may lack parts of ` +
      `commits from before then. Rewind to ${iso(restoredAt - SETTLING_MS)} or earlier, or restore to a later time.`,
  )
}

/** The codecs ask only for each ledger's unit. */
const ledgersWith = (units: ReadonlyMap<string, string>) =>
  Object.fromEntries(
    [...units].map(([name, stored]): [string, LedgerConfig] => {
      const at = stored.lastIndexOf('/')
      return [name, { unit: stored.slice(0, at), exponent: Number(stored.slice(at + 1)) }]
    }),
  )

/**
 * Works out how to leave a table as it was after the last commit at or before a moment, and writes nothing.
 *
 * A commit has one time, which is never before that of anything that it changes. So the commits up to a moment are a
 * state of the books, and a backup from late enough has all of them whole, whatever it has cut in half since.
 */
export async function planRewind({ table, settings }: Repository, options: RewindOptions): Promise<Plan> {
  const { to, restoredAt, closedThrough = [], newSorter, onProgress } = options
  if (restoredAt !== undefined) checkRestorePoint(to, restoredAt)
  const unfinished = await table.get(REWINDING_KEY).then((item) => item && REWINDING.decode(item))
  if (unfinished && unfinished.to < to) {
    throw new Unreachable(
      `A rewind to ${iso(unfinished.to)} was stopped halfway, and some of what came later is gone. Finish it with that time.`,
    )
  }

  const units = new Map<string, string>()
  let ledgers: ReturnType<typeof ledgersWith> | undefined
  let latest = Number.NEGATIVE_INFINITY
  const context: Context = {
    to,
    inspector: new Inspector(table),
    inlineRoom: settings.inlineRoom,
    newSorter,
    edits: new Edits(newSorter),
    undone: new UndoneList(newSorter),
    isLater(time) {
      latest = Math.max(latest, time)
      return time > to
    },
    encoding(commit, previous) {
      ledgers ??= ledgersWith(units)
      return { commit, previous, ledgers }
    },
  }
  const { edits, undone } = context
  const [keys, orders, budgets, periods] = [
    new Keys(context),
    new Orders(context),
    new Budgets(context),
    new Periods(context),
  ]
  const wallets = new Wallets(context, keys, (id, hold) => orders.addHold(id, hold))

  const takers: Record<LastingKind, (item: Item) => void> = {
    entry(item) {
      const entry = ENTRY.decode(item)
      if (item.unit && !units.has(entry.wallet.ledger)) units.set(walletOf(item).ledger, item.unit)
      if (!context.isLater(entry.wallet.at)) for (const part of [wallets, orders, budgets]) part.addKept(entry)
      else {
        undone.entry(entry)
        keys.addUndone(item)
        edits.remove(item)
      }
    },
    wallet: (item) => wallets.addWallet(item),
    hold: (item) => wallets.addHold(item),
    open: (item) => wallets.addRow(item),
    key: (item) => wallets.addKey(item),
    budget: (item) => budgets.addItem(item),
    order: (item) => orders.addOrder(item),
    change: (item) => orders.addChange(item),
    period: (item) => periods.addPeriod(item),
    fence: (item) => periods.addFence(item),
    // It stays, since it holds no money and running instances remember that it is there.
    ledger(item) {
      units.set(idOf(item), LEDGER.decode(item).unit)
      periods.addLedger(item)
    },
    rewind() {},
  }

  let damage: UnreadableItem | undefined
  const noteDamage = (error: unknown) => {
    if (!(error instanceof UnreadableItem)) throw error
    damage ??= error
  }
  const progress = { items: 0, entries: 0 }
  for await (const page of scan(table)) {
    for (const item of page) {
      try {
        // A queue's answers are for callers who have gone, and may be of commits that are undone.
        if (isHousekeeping(item)) edits.remove(item)
        else if (traitsOf(item).of) takers[kindOf(item) as LastingKind](item)
      } catch (error) {
        noteDamage(error)
      }
    }
    progress.items += page.length
    onProgress?.(progress)
  }
  if (restoredAt === undefined && !unfinished && latest - to < SETTLING_MS) {
    throw new Unreachable(
      `Neither DynamoDB nor the table's commits show that it was restored to at least five minutes after ${iso(to)}. ` +
        'Give the time that it was restored to with --restored-at.',
    )
  }

  async function finish(): Promise<void> {
    periods.finish(closedThrough)
    if (damage) return
    await wallets.finish((count) => {
      progress.entries += count
      onProgress?.(progress)
    })
    await keys.finish()
    await budgets.finish()
    await orders.finish()
  }
  await finish().catch(noteDamage)
  const named = { inexactCount: orders.inexactCount, inexact: () => orders.inexact.rows() }
  return { to, items: progress.items, isResumed: unfinished !== undefined, damage, edits, undone, units, ...named }
}
