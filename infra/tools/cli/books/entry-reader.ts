import { groupsOf, Inspector } from '../../../../shared/audit/inspector.js'
import { type CheckedItem, contentOf } from '../../../../shared/audit/item-checks.js'
import { subjectOf } from '../../../../shared/audit/report.js'
import type { Table } from '../../../../shared/store/dynamo/table.js'
import { UnreadableItem } from '../../../../shared/store/errors.js'
import { nameOf } from '../../../../shared/store/format/keys.js'
import type { WalletId } from '../../../../shared/wallets/wallet.js'
import { counted, scaleOf } from '../terminal.js'
import type { Copy } from './copy.js'
import { entryRow } from './rows.js'

/** Some of a wallet's entries, both ends included. */
export interface Stretch extends WalletId {
  readonly first: number
  readonly last: number
  /** The copy has the first of them already, from this commit. */
  readonly known?: string
}

/** The table doesn't have what the copy was made from: it was restored or rewound, or is another. */
export class Diverged extends Error {}

export const missingEntry = (id: WalletId, seq: number) =>
  new UnreadableItem(`${subjectOf(id, `entry ${seq}`)} is missing.`)

/** With this many pages of a scan on their way, taking one in never leaves the table idle. */
export const SEGMENTS = 4

/** Takes entries from the table into a copy. */
export class EntryReader {
  readonly inspector: Inspector
  /** Of each ledger that the copy has, as `UNIT/EXPONENT`. */
  readonly units = new Map<string, string>()
  readonly #scales = new Map<string, ReturnType<typeof scaleOf>>()
  #count = 0

  constructor(
    readonly table: Table,
    readonly copy: Copy,
    readonly onProgress: (status: string) => void,
    private readonly hasJson: boolean,
  ) {
    this.inspector = new Inspector(table)
  }

  add(found: CheckedItem<'entry'>): void {
    const entry = contentOf(found)
    const { unit = '', key, commit } = found
    const expected = this.units.get(entry.wallet.ledger) ?? unit
    if (unit !== expected) {
      throw new UnreadableItem(`The item ${nameOf(key)} is in ${unit}, but others of its ledger are in ${expected}.`)
    }
    this.units.set(entry.wallet.ledger, unit)
    const scale = this.#scales.get(unit) ?? scaleOf(unit)
    this.#scales.set(unit, scale)
    this.copy.add(entryRow(entry, { commit, scale, hasJson: this.hasJson }))
    if (++this.#count % 100 === 0) this.onProgress(`Read ${counted(this.#count, 'entry', 'entries')}`)
  }

  /** Short stretches are read together, which lets them share calls. It stops at a gap. */
  async read(stretches: readonly Stretch[]): Promise<void> {
    for (const group of groupsOf(stretches, ({ first, last }) => last - first + 1)) {
      const results = await Promise.allSettled(group.map((stretch) => this.#readOne(stretch, group.length === 1)))
      const failures = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []))
      // Another table's entries can be in another unit, which is then no damage.
      if (failures.length > 0) throw failures.find((each) => each instanceof Diverged) ?? failures[0]
      await this.copy.drain()
    }
  }

  async #readOne(stretch: Stretch, isAlone: boolean): Promise<void> {
    const { first, last, known } = stretch
    let seq = first
    for await (const found of this.inspector.history(stretch, last, first)) {
      if (Number(found.key.sk) !== seq) break
      if (seq > first || known === undefined) this.add(found)
      else if (found.commit !== known) throw new Diverged()
      if (++seq % 1000 === 0 && isAlone) await this.copy.drain()
    }
    if (seq <= last) throw missingEntry(stretch, seq)
  }
}
