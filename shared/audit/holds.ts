import { iso } from '../contract/problems.js'
import { fingerprint } from '../store/format/fingerprint.js'
import { entryKey, holdKey, nameOf } from '../store/format/keys.js'
import { asOpen, type OpenHold, rowKey } from '../store/format/open-holds.js'
import type { StoredWallet } from '../store/format/wallet-items.js'
import type { Hold } from '../wallets/hold.js'
import { seqsOf } from '../wallets/trail.js'
import type { Context } from './context.js'
import type { HoldState } from './entry-rules.js'
import { type Followed, FollowedHolds } from './followed.js'
import type { Found } from './inspector.js'
import { checkOwner } from './orders.js'
import { differences, type FindingCode, subjectOf } from './report.js'

const HOLDS_AT_ONCE = 1000

/** A trail that is current ends with the hold's last two entries, and has the others from the trail before. */
function isMisleading(hold: Hold, seq: number, before: Followed | undefined): boolean {
  const seqs = seqsOf(hold)
  // A lost entry is reported by itself.
  if (!seqs || (before?.version ?? 0) !== hold.version - 1) return false
  const known = new Map(before && seqsOf(before)).set(hold.version, seq)
  return [...seqs].some(([version, each]) => known.get(version) !== each)
}

const rowOf = (hold: Followed): OpenHold => asOpen(hold as HoldState as Hold)

/**
 * Follows one wallet's holds through its entries, and compares them with their items and its list of open holds.
 * It forgets a hold once that is closed and checked, so it grows only with the holds that were open at one time.
 */
export class HoldBook {
  readonly #holds = new FollowedHolds()
  readonly #closed = new Set<string>()

  constructor(
    private readonly context: Context,
    private readonly stored: StoredWallet,
  ) {}

  /** Gives the hold's state before this entry, if it has one. */
  follow(hold: Hold, seq: number): HoldState | undefined {
    const before = this.#holds.get(hold.ref)
    if (isMisleading(hold, seq, before)) {
      const detail = `The trail of the hold ${hold.ref} doesn't lead to its entries, so they can't be listed.`
      this.context.reporter.find('HOLD', subjectOf(this.stored.wallet, `entry ${seq}`), detail)
    }
    this.#holds.set(hold, seq)
    if (hold.status !== 'active') this.#closed.add(hold.ref)
    return before
  }

  /** For the middle of a history. A closed hold whose item is further on has a refund or an overage still to come. */
  async checkClosed(): Promise<void> {
    const closed = [...this.#closed].map((ref) => this.#holds.get(ref) as Followed)
    this.#closed.clear()
    // Confirmed, because an item that lags its next entry would be forgotten too soon.
    const items = await this.context.inspector.confirmAll<'hold'>(closed.map(({ ref }) => this.#keyOf(ref)))
    await Promise.all(
      closed.map((hold, at) => {
        if ((items[at]?.value?.version ?? 0) > hold.version) return undefined
        this.#holds.delete(hold.ref)
        return this.#checkItem(hold, items[at])
      }),
    )
  }

  /** The wallet's own item and its entries are of one version, so this is exact. */
  checkList(): void {
    const { inline, spilled } = this.stored.open
    const report = (detail: string) => this.context.reporter.find('OPEN_HOLDS', subjectOf(this.stored.wallet), detail)
    const listed = new Set<string>()
    for (const row of inline) {
      const [ref] = row
      const hold = this.#holds.get(ref)
      if (listed.has(ref)) report(`It lists the hold ${ref} twice.`)
      else if (hold?.status !== 'active') report(`It lists the hold ${ref} as open, which isn't active.`)
      else if (`${row}` !== `${rowOf(hold)}`) report(`It lists the hold ${ref} as [${row}], not [${rowOf(hold)}].`)
      listed.add(ref)
    }

    let count = 0
    let soonest = Number.POSITIVE_INFINITY
    for (const { ref, status, expiresAt = soonest } of this.#holds.values()) {
      if (status !== 'active' || listed.has(ref)) continue
      count++
      soonest = Math.min(soonest, expiresAt)
    }
    const counted = spilled?.count ?? 0
    if (count !== counted) report(`It counts ${counted} open holds outside its own item, but there are ${count}.`)
    if (soonest < (spilled?.soonest ?? Number.POSITIVE_INFINITY)) {
      report(`A hold is due at ${iso(soonest)}, before the wallet expects any, so reads would miss its expiry.`)
    }
  }

  /** For the end of the history. */
  async checkRest(): Promise<void> {
    const inline = new Set(this.stored.open.inline.map(([ref]) => ref))
    let checks: Promise<unknown>[] = []
    for (const hold of this.#holds.values()) {
      const isCurrent = (found: Found<'hold'>) => (found?.value?.version ?? 0) >= hold.version
      const item = this.context.inspector.expect<'hold'>(this.#keyOf(hold.ref), isCurrent)
      if (hold.status === 'active' && !inline.has(hold.ref)) checks.push(this.#checkRow(hold))
      if (checks.push(item.then((found) => this.#checkItem(hold, found))) < HOLDS_AT_ONCE) continue
      await Promise.all(checks)
      checks = []
    }
    await Promise.all(checks)
  }

  async #checkItem(hold: Followed, found: Found<'hold'>): Promise<void> {
    const { inspector, reporter, items, countEntries } = this.context
    const { wallet } = this.stored
    if (!found) return this.#report('HOLD', hold, `Its item is missing, though entry ${hold.seq} names it.`)
    items.add(nameOf(found.key), -1)
    const item = found.value
    if (!item) return

    const signature = fingerprint(item)
    // It may have changed since this version of the wallet, and then a later entry says so.
    const isRecorded =
      signature === hold.fingerprint ||
      (item.version > hold.version && (await countEntries({ wallet, time: item.updatedAt, signature })) > 0)
    if (!isRecorded) {
      const recorded = (await inspector.get<'entry'>(entryKey(wallet, hold.seq)))?.value?.hold
      const absent = Object.fromEntries(Object.keys(item).map((name) => [name, undefined]))
      const wrong = differences(item, { ...absent, ...recorded })
      return this.#report('HOLD', hold, `Its ${wrong}, which entry ${hold.seq} gives.`)
    }
    reporter.addHold(wallet, item)
    await checkOwner(this.context, wallet, item)
  }

  async #checkRow(hold: Followed): Promise<void> {
    const { inspector, items } = this.context
    const expected = rowOf(hold)
    const key = rowKey(this.stored.wallet, expected)
    const isRight = (row: Found<'open'>) => `${row?.value}` === `${expected}`
    let row = await inspector.get<'open'>(key)
    if (!isRight(row)) {
      const [again, item] = (await inspector.confirmAll([key, this.#keyOf(hold.ref)])) as [Found<'open'>, Found<'hold'>]
      if ((item?.value?.version ?? 0) > hold.version) return
      row = again
    }
    if (!row) return this.#report('OPEN_HOLDS', hold, "It is active, but isn't among its wallet's open holds.")
    items.add(nameOf(key), -1)
    if (row.value && !isRight(row))
      this.#report('OPEN_HOLDS', hold, `It is listed as [${row.value}], not [${expected}].`)
  }

  #keyOf(ref: string) {
    return holdKey(this.stored.wallet, ref)
  }

  #report(code: FindingCode, { ref }: Followed, detail: string): void {
    this.context.reporter.find(code, subjectOf(this.stored.wallet, `hold ${ref}`), detail)
  }
}
