import { type BudgetTerms, MOST_BUDGETS, sameTerms } from '../wallets/budgets/budget.js'
import { ifAny } from '../wallets/payees/party.js'
import { invalid, type Refusal } from '../wallets/refusal.js'
import { isSameLine, lineIn, type Place, whereIs } from './lines.js'
import type { Line, Order, OrderBudget } from './order.js'

// An order only remembers its budgets. The holds that it places do the counting.

/** A row of a request's `reserve`. */
export interface Row extends Line {
  readonly budgets?: readonly BudgetTerms[]
}

export const withoutBudgets = ({ budgets: _, ...line }: Row): Line => line

/** Those of a row of its reserve or, for any other place, of its total. */
export function budgetsOf({ budgets = [], reserve }: Order, place?: Place): readonly BudgetTerms[] | undefined {
  const row = place && lineIn(reserve, place)
  const own = budgets.filter(({ line }) => (row ? line && isSameLine(line, row) : !line))
  return ifAny(own.map(({ id, per, max }) => ({ id, per, max })))
}

/** An order's budgets, once these rows have been added to its reserve. Rows that share a budget count once. */
export function withRows(
  ledger: string,
  before: readonly OrderBudget[] = [],
  rows: readonly Row[] = [],
): Order['budgets'] | Refusal {
  const all = [
    ...before.filter(({ line }) => !line || !lineIn(rows, line)),
    ...rows.flatMap((row) => row.budgets?.map((terms) => ({ ...terms, line: whereIs(row) })) ?? []),
  ]
  const { size } = new Set(all.map(({ id, per, line }) => `${line?.ledger ?? ledger} ${id} ${per}`))
  if (size <= MOST_BUDGETS) return ifAny(all)
  return invalid('budgets', `would be ${size} with those of the reserve, and an order may have ${MOST_BUDGETS}`)
}

/** A hold counts in its budgets for good, so an amendment may repeat a row's but not change them. */
export function changesBudgets(order: Order, rows: readonly Row[]): Refusal | undefined {
  const at = rows.findIndex(
    (row) => row.budgets && lineIn(order.reserve, row) && !sameTerms(row.budgets, budgetsOf(order, row)),
  )
  if (at >= 0) return invalid(`reserve[${at}].budgets`, 'must be those that the row already has, or be left out')
}
