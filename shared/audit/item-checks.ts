import { own } from '../contract/ledgers.js'
import type { Change } from '../orders/order.js'
import { UnreadableItem } from '../store/errors.js'
import { BUDGET } from '../store/format/budget-items.js'
import type { Codec } from '../store/format/envelope.js'
import {
  budgetKey,
  changeKey,
  entryKey,
  holdKey,
  type Item,
  idOf,
  type Key,
  keyOf,
  ledgerKey,
  nameOf,
  orderKey,
  periodKey,
  receiptKey,
  walletKey,
  walletOf,
} from '../store/format/keys.js'
import { kindOf, type LastingKind } from '../store/format/kinds.js'
import type { Fence, FixedLedger } from '../store/format/ledger-items.js'
import { FENCE, LEDGER, PERIOD } from '../store/format/ledger-items.js'
import { type OpenHold, ROW, rowKey } from '../store/format/open-holds.js'
import type { StoredOrder } from '../store/format/order-history.js'
import { CHANGE, ORDER } from '../store/format/order-items.js'
import { REWINDING, REWINDING_KEY, type Rewinding } from '../store/format/rewinding.js'
import { INDEXES } from '../store/format/schema.js'
import { ENTRY, HOLD, RECEIPT, type Receipt, type StoredWallet, WALLET } from '../store/format/wallet-items.js'
import type { Budget } from '../wallets/budgets/budget.js'
import type { Entry } from '../wallets/entry.js'
import type { Hold } from '../wallets/hold.js'
import type { Period } from '../wallets/period.js'
import { faultIn } from './shapes.js'

// Reads items without trusting them, and without a configuration. The handlers' codecs assume that Earmark wrote them.

export interface Values {
  wallet: StoredWallet
  entry: Entry
  hold: Hold
  open: OpenHold
  key: Receipt
  budget: Budget
  order: StoredOrder
  change: Change
  period: Period
  fence: Fence
  ledger: FixedLedger
  rewind: Rewinding
}

export interface CheckedItem<K extends LastingKind = LastingKind> {
  readonly key: Key
  readonly commit: string
  /** As `UNIT/EXPONENT`, one for each of its ledgers. */
  readonly unit?: string
  /** Absent when it can't be read, and then `problem` says why. */
  readonly value?: Values[K]
  readonly problem?: string
}

interface Reading<T> {
  readonly codec: Codec<T>
  /** Where it should be stored. */
  home(value: T, found: Key): Key
}

const READINGS: { [K in LastingKind]: Reading<Values[K]> } = {
  wallet: { codec: WALLET, home: ({ wallet }) => walletKey(wallet) },
  entry: { codec: ENTRY, home: ({ wallet }) => entryKey(wallet, wallet.version) },
  hold: { codec: HOLD, home: ({ ref }, found) => holdKey(walletOf(found), ref) },
  open: { codec: ROW, home: (row, found) => rowKey(walletOf(found), row) },
  key: { codec: RECEIPT, home: (_, found) => receiptKey(walletOf(found), found.pk.split('#')[3] ?? '') },
  budget: { codec: BUDGET, home: budgetKey },
  order: { codec: ORDER, home: ({ order }) => orderKey(order.id) },
  change: { codec: CHANGE, home: ({ version }, found) => changeKey(idOf(found), version) },
  period: { codec: PERIOD, home: ({ ledger }) => periodKey(ledger) },
  fence: { codec: FENCE, home: (_, found) => found },
  ledger: { codec: LEDGER, home: (_, found) => ledgerKey(idOf(found)) },
  rewind: { codec: REWINDING, home: () => REWINDING_KEY },
}

const readingOf = (key: Key) => own(READINGS, kindOf(key)) as Reading<Values[LastingKind]> | undefined

function read(item: Item, key: Key): Pick<CheckedItem, 'value' | 'problem'> {
  const reading = readingOf(key)
  if (!reading) return { problem: 'Earmark writes no item with such a key.' }
  try {
    const value = reading.codec.decode(item)
    const fault = faultIn(kindOf(key) as LastingKind, value)
    if (fault) return { problem: `A field is missing or of the wrong type: ${fault.path.join('.') || 'its data'}.` }
    const home = nameOf(reading.home(value, key))
    return home === nameOf(key) ? { value } : { problem: `Its content belongs under the key ${home}.` }
  } catch (error) {
    const { message, cause } = error as Error
    return { problem: cause instanceof Error ? `${message} ${cause.message}` : message }
  }
}

/** Never throws. `K` must be the kind of the item's key. */
export function checkItem<K extends LastingKind = LastingKind>(item: Item): CheckedItem<K> {
  const key = keyOf(item)
  return { key, commit: item.commit ?? '', unit: item.unit, ...read(item, key) } as CheckedItem<K>
}

export const isKind = <K extends LastingKind>(found: CheckedItem, kind: K): found is CheckedItem<K> =>
  kindOf(found.key) === kind

/** For readers that must stop at damage. */
export function contentOf<K extends LastingKind>({ key, value, problem }: CheckedItem<K>): Values[K] {
  if (value === undefined) throw new UnreadableItem(`The item ${nameOf(key)} can't be read. ${problem}`)
  return value
}

const DERIVED = [
  'version',
  ...new Set(Object.values(INDEXES).flatMap(({ partition, sort }) => [partition, sort])),
] as const

/** The names of the index keys, and of the version that commits check, that don't follow from a readable item's content. */
export function wrongAttributes(item: Item, { key, value }: CheckedItem): string[] {
  const hasNone = ['open', 'key'].includes(kindOf(key))
  const expected = hasNone || !value ? undefined : readingOf(key)?.codec.encode(key, value, { commit: '', ledgers: {} })
  return DERIVED.filter((name) => name !== 'pk' && item[name] !== expected?.[name])
}
