import { formatAmount } from '../../../../shared/client/amounts.js'
import type { Client } from '../../../../shared/client/client.js'
import type { Applied, AtomicResult, BatchResult, Command, CommandRefusal } from '../../../../shared/client/types.js'
import { LIMITS } from '../../../../shared/contract/limits.js'
import { CliError, EXIT } from '../errors.js'
import { type BalanceRow, type Balances, hasExpired, type WalletRows } from './balances.js'
import type { Checked } from './check.js'
import { ONLY_LASTING } from './cover.js'
import { type HoldRow, stillHeld } from './hold-rows.js'
import { BATCHES_AT_ONCE, eachAtOnce, inGroups, ROWS_AT_ONCE, where } from './pool.js'
import type { Place, Problem, Sources } from './reader.js'
import {
  type Booking,
  followerCommand,
  formsOf,
  holdCommand,
  leadCommand,
  leadOf,
  type Sale,
  saleCommands,
} from './row-commands.js'
import { noTotals } from './totals.js'

const CHANGED =
  'was imported before with other figures or deadlines, or with another --account or --booked-on. The first import stands.'

type Outcome = keyof Sender['rows']

const isConflict = (result: BatchResult | AtomicResult) => !result.ok && result.code === 'IDEMPOTENCY_CONFLICT'

const inBatches = <Item>(items: Iterable<Item>, send: (group: Item[]) => Promise<void>) =>
  eachAtOnce(BATCHES_AT_ONCE, inGroups(items, LIMITS.batch), send)

/** Writes the checked rows, and keeps count of what the service says became of each. */
export class Sender {
  readonly rows = { imported: 0, alreadyImported: 0, skipped: 0, changed: 0, refused: 0 }
  /** From the entries that the service stored for the rows, in this run or an earlier one. */
  readonly booked = noTotals()
  readonly problems: Problem[] = []
  /** The rows that an earlier import brought in without the deadline that they have now. */
  readonly withoutDeadline: Place[] = []

  constructor(
    private readonly client: Client,
    private readonly booking: Booking,
    private readonly sources: Sources,
    private readonly onRow: () => void,
  ) {}

  /** Holds need their wallet's funds, and a debt would collect what a sale is lent. So the debts go last. */
  async send({ balances, holds, hasOwnDeadlineHeader }: Checked): Promise<void> {
    const undated = (row: HoldRow) =>
      hasOwnDeadlineHeader && row.expiresAt !== undefined ? { ...row, expiresAt: undefined } : undefined

    await this.#sendBalances(balances, ({ balance }) => balance >= 0n)
    const untouched = where(holds, ({ captured }) => captured === 0n)
    await inBatches(untouched, async (rows) => {
      for (const { item, result, isUndated } of await this.#batch(rows, holdCommand, undated)) {
        if (isUndated) this.withoutDeadline.push({ file: this.#holdsFile, line: item.line })
        this.#hold(item, result)
      }
    })
    const sales = where(holds, ({ captured }) => captured > 0n)
    await eachAtOnce(ROWS_AT_ONCE, sales, (row) => this.#sale(row, undated(row)))
    await this.#sendBalances(balances, ({ balance }) => balance < 0n)
  }

  get #holdsFile(): string {
    return this.sources.holds ?? ''
  }

  /**
   * An item whose key is taken may have been imported with its deadline passed over, as `undated` gives it. Sending it
   * so can only replay, since the key is the same.
   */
  async #batch<Item>(
    items: readonly Item[],
    commandFor: (booking: Booking, item: Item) => Command,
    undated?: (item: Item) => Item | undefined,
  ) {
    const send = (some: readonly Item[]) => this.client.batch(some.map((item) => commandFor(this.booking, item)))
    const sent = (await send(items)).map((result, at) => ({ item: items[at] as Item, result, isUndated: false }))
    const retries = sent.flatMap((first) => {
      const item = isConflict(first.result) && undated?.(first.item)
      return item ? [{ first, item }] : []
    })
    const results = retries.length > 0 ? await send(retries.map(({ item }) => item)) : []
    for (const [at, { first }] of retries.entries()) {
      if (results[at]?.ok) Object.assign(first, { result: results[at], isUndated: true })
    }
    return sent
  }

  #sendBalances(balances: Balances, isWanted: (lead: BalanceRow) => boolean): Promise<void> {
    const undated = ([row, other]: WalletRows): WalletRows | undefined =>
      other || row.expiresAt === undefined ? undefined : [{ ...row, expiresAt: undefined }]

    const wallets = where(balances, (rows) => isWanted(leadOf(rows)))
    return inBatches(wallets, async (group) => {
      const followers: BalanceRow[] = []
      for (const { item, result, isUndated } of await this.#batch(group, leadCommand, undated)) {
        const lead = leadOf(item)
        if (isUndated && lead.balance > 0n) this.withoutDeadline.push({ file: this.sources.balances, line: lead.line })
        const outcome = this.#balance(lead, result)
        for (const row of item.filter((each) => each !== lead)) {
          if (row.balance === 0n) this.#count('skipped')
          else if (result.ok) followers.push(row)
          else this.#count(outcome)
        }
      }
      for (const rows of inGroups(followers, LIMITS.batch)) {
        for (const { item, result } of await this.#batch(rows, followerCommand)) this.#balance(item, result)
      }
    })
  }

  #balance(row: BalanceRow, result: BatchResult): Outcome {
    if (result.ok) {
      const amount = hasExpired(row, this.sources.now) ? 0n : (result.entry?.amount ?? 0n)
      this.booked[result.entry?.type === 'wallet.charged' ? 'owed' : 'balance'] += amount
      return this.#applied(result)
    }
    const isEmpty = row.balance === 0n ? !isConflict(result) : result.code === 'DEADLINE_PASSED'
    if (isEmpty) return this.#count('skipped')
    return this.#refused(this.sources.balances, row, `The balance of ${row.wallet}`, result)
  }

  /** `result` is that of the row's last command. */
  #hold(row: HoldRow, result: BatchResult): void {
    if (result.ok) {
      if (stillHeld(row, this.sources.now) > 0n) this.booked.held += result.hold?.remaining ?? 0n
      this.booked.captured += result.hold?.captured ?? 0n
      this.#applied(result)
    } else if (result.code === 'DEADLINE_PASSED') this.#count('skipped')
    else this.#refused(this.#holdsFile, row, `The hold ${row.ref} of ${row.wallet}`, result)
  }

  async #sale(row: HoldRow, undated: HoldRow | undefined): Promise<void> {
    const send = (sale: Sale) => this.client.atomic(saleCommands(this.booking, sale))
    const [first, ...others] = formsOf(row, undated)
    let result = await send(first)
    if (!result.ok && result.code === 'DEADLINE_PASSED') result = await send({ ...first, isOver: true })
    // Once a key is taken, no form can apply. The one that took it replays.
    for (const sale of others) {
      if (!isConflict(result)) break
      result = await send(sale)
      if (result.ok && sale.row !== row && !sale.isOver)
        this.withoutDeadline.push({ file: this.#holdsFile, line: row.line })
    }
    this.#hold(row, result.ok ? { ...(result.results.at(-1) as Applied), replayed: result.replayed } : result)
  }

  #applied({ replayed }: { replayed: boolean }): Outcome {
    return this.#count(replayed ? 'alreadyImported' : 'imported')
  }

  #refused(file: string, row: BalanceRow | HoldRow, subject: string, refusal: CommandRefusal): Outcome {
    if (refusal.code === 'PERIOD_CLOSED') {
      const closed = `The books are closed through ${refusal.closedThrough}`
      throw new CliError(`${closed}, so no more rows can be imported. Pass a later --booked-on.`, EXIT.usage)
    }
    const isChanged = refusal.code === 'IDEMPOTENCY_CONFLICT'
    const cause = `${subject} ${isChanged ? CHANGED : `was refused (${refusal.code}). ${this.#why(row, refusal)}`}`
    this.problems.push({ file, line: row.line, cause })
    return this.#count(isChanged ? 'changed' : 'refused')
  }

  /** The service's own words have minor units, and count what a sale is lent. */
  #why(row: BalanceRow | HoldRow, refusal: CommandRefusal): string {
    if (refusal.code !== 'INSUFFICIENT_FUNDS') return refusal.detail
    const lack = formatAmount(refusal.requested - refusal.available, this.sources.exponent)
    const short = `The wallet is ${lack} short: it owes, has been used, had funds that expired, or was imported with less.`
    const isPartSale = 'captured' in row && row.captured > 0n && stillHeld(row, this.sources.now) > 0n
    return isPartSale ? `${short} ${ONLY_LASTING}` : short
  }

  #count(outcome: Outcome): Outcome {
    this.rows[outcome]++
    this.onRow()
    return outcome
  }
}
