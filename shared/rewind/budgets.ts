import { take } from '../store/dynamo/table.js'
import { UnreadableItem } from '../store/errors.js'
import { BUDGET, countedIn } from '../store/format/budget-items.js'
import type { Item } from '../store/format/keys.js'
import { blankBudget, budgetAfter } from '../wallets/budgets/budget.js'
import type { Entry } from '../wallets/entry.js'
import { type Context, REWIND_COMMIT } from './context.js'
import { runsOf, type Sorter } from './sorted.js'

/** The item of a budget that has changed since the moment, or what one entry had added to a budget by then. */
type Fact = { readonly pk: string } & ({ item: Item } | { spent: string; held: string; at: number; version: number })

/** A budget is the sum of the entries that count in it, in whichever wallets. */
export class Budgets {
  readonly #facts: Sorter<Fact>
  #isAnyLater = false

  constructor(private readonly context: Context) {
    this.#facts = context.newSorter()
  }

  addItem(item: Item): void {
    if (!this.context.isLater(BUDGET.decode(item).at)) return
    this.#isAnyLater = true
    this.#facts.add([item.pk, '0'], { pk: item.pk, item })
  }

  addKept(entry: Entry): void {
    const { counted, wallet } = entry
    for (const { key, version } of countedIn(entry)) {
      // It passed over a budget that was damaged.
      if (version === 0) continue
      const added = { spent: `${counted?.spent}`, held: `${counted?.held}`, at: wallet.at, version }
      this.#facts.add([key.pk, '1'], { pk: key.pk, ...added })
    }
  }

  async finish(): Promise<void> {
    if (!this.#isAnyLater) return
    for await (const [, facts] of runsOf(this.#facts.rows(), ({ pk }) => pk)) {
      const [first] = await take(facts, 1)
      if (first && 'item' in first) await this.#rewind(first.item, facts)
    }
  }

  async #rewind(item: Item, facts: AsyncIterable<Fact>): Promise<void> {
    const { edits, encoding } = this.context
    let [budget, reached] = [blankBudget(BUDGET.decode(item)), 0]
    for await (const fact of facts) {
      if ('item' in fact) continue
      const added = { spent: BigInt(fact.spent), held: BigInt(fact.held) }
      budget = budgetAfter(budget, added, Math.max(budget.at, fact.at))
      reached = Math.max(reached, fact.version)
    }
    if (reached !== budget.version)
      throw new UnreadableItem(`Some of the entries that count in ${item.pk} are missing.`)
    if (reached === 0) edits.remove(item)
    else edits.restore(item, BUDGET.encode(item, budget, encoding(REWIND_COMMIT)))
  }
}
