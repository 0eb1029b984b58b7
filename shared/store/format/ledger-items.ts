import { type Ledgers, own, timeZoneOf } from '../../contract/ledgers.js'
import { DAY_MS, dayOf, isSameZone, UTC } from '../../wallets/day.js'
import { ifAny } from '../../wallets/payees/party.js'
import type { Period } from '../../wallets/period.js'
import { UnreadableItem } from '../errors.js'
import { type Codec, seal, unitOf, unseal, withCommit, wrongUnit } from './envelope.js'
import type { Item } from './keys.js'

// The items that belong to a ledger as a whole.

/** What a ledger's first write fixes. */
export interface FixedLedger {
  readonly unit: string
  /** Absent while a ledger from before there were zones has yet to be given one. */
  readonly timeZone?: string
  /** It is such a ledger, so its first entries were booked by UTC's days. */
  readonly beganInUtc?: true
}

export const LEDGER: Codec<FixedLedger> = {
  // It changes at most once, when it gains its zone.
  encode: (key, ledger, { commit }) => seal(key, { commit, version: ledger.timeZone ? 2 : 1 }, ledger),
  decode: (item) => unseal(item),
}

/** Throws if what is fixed of a ledger differs from its configuration. */
export function checkSettings(ledgers: Ledgers, name: string, fixed: FixedLedger | undefined): void {
  const unit = unitOf(ledgers, name)
  if (fixed && fixed.unit !== unit) throw wrongUnit(`The ledger ${name}`, fixed.unit, unit)

  const timeZone = timeZoneOf(own(ledgers, name))
  if (fixed?.timeZone && !isSameZone(fixed.timeZone, timeZone)) {
    throw new UnreadableItem(
      `The ledger ${name} keeps its days in ${fixed.timeZone}, but the configuration says ${timeZone}. ` +
        'Restore its timeZone, and declare a new ledger for a new zone.',
    )
  }
}

/** The latest day that an entry made at this time can be booked on. */
export function latestBookingDay(time: number, { timeZone = UTC, beganInUtc }: Partial<FixedLedger> = {}): string {
  const day = dayOf(time, timeZone)
  return beganInUtc && dayOf(time, UTC) > day ? dayOf(time, UTC) : day
}

/** A period's item has its latest closing and, for rewinding, those before it. Earlier releases drop those. */
type PackedPeriod = Period & { readonly earlier?: readonly Omit<Period, 'ledger'>[] }

/** Latest first, with no gaps. */
export const closingsIn = (item: Item): Period[] =>
  unseal(item, ({ earlier = [], ...latest }: PackedPeriod) => [
    latest,
    ...earlier.map((closing) => ({ ledger: latest.ledger, ...closing })),
  ])

/** As far back as a table can be restored. */
const RESTORABLE_MS = 35 * DAY_MS
/** Every backdated posting reads the item, and a read is billed by 4 KB. Only closings that a restore may need take more. */
const EARLIER_BYTES = { old: 3000, restorable: 100_000 }

function earlierThan(period: Period, previous: Item): PackedPeriod['earlier'] {
  const kept: Omit<Period, 'ledger'>[] = []
  let bytes = 0
  for (const { ledger: _, ...closing } of closingsIn(previous).filter(({ version }) => version < period.version)) {
    const stoodUntil = (kept.at(-1) ?? period).updatedAt
    bytes += Buffer.byteLength(JSON.stringify(closing))
    if (bytes > EARLIER_BYTES[stoodUntil > period.updatedAt - RESTORABLE_MS ? 'restorable' : 'old']) break
    kept.push(closing)
  }
  return ifAny(kept)
}

export const PERIOD: Codec<Period> = {
  encode(key, period, { commit, previous }) {
    const data: PackedPeriod = { ...period, earlier: previous && earlierThan(period, previous) }
    return seal(key, { commit: withCommit(previous, commit), version: period.version }, data)
  },
  decode: (item) => closingsIn(item)[0] as Period,
}

export type Fence = Pick<Period, 'closedThrough' | 'version'>

export const FENCE: Codec<Fence> = {
  encode: (key, { closedThrough, version }, { commit }) => seal(key, { commit, version }, { closedThrough, version }),
  decode: (item) => unseal(item),
}
