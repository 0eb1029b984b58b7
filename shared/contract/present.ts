import { budgetsOf } from '../orders/budgets.js'
import { progressOf } from '../orders/lines.js'
import type { Change, Line, Order } from '../orders/order.js'
import { type Budget, type BudgetTerms, periodOf, usedIn } from '../wallets/budgets/budget.js'
import type { Entry, Outcome } from '../wallets/entry.js'
import { amountIn, type Lot, merged, NEVER, split } from '../wallets/expiring/lots.js'
import { type Hold, notesOf, remaining, type ShownWallet } from '../wallets/hold.js'
import type { Booked } from '../wallets/legs.js'
import { CASH, CLEARING, RECEIVABLE, SETTLEMENT } from '../wallets/legs.js'
import { paidBy } from '../wallets/payees/paid.js'
import { ifAny, partyOf, type Share } from '../wallets/payees/party.js'
import type { Period } from '../wallets/period.js'
import type { Refusal } from '../wallets/refusal.js'
import { available } from '../wallets/wallet.js'
import { type LedgerConfig, timeZoneOf } from './ledgers.js'
import { LIMITS } from './limits.js'
import { iso, PROBLEMS } from './problems.js'
import type { Json } from './replies.js'

// From the domain to JSON. Fields left undefined are dropped when it is serialised.

const isoIfSet = (time: number | undefined) => (time === undefined ? undefined : iso(time))

const presentLot = ({ expiresAt, amount }: Lot) => ({ expiresAt: iso(expiresAt), available: `${amount}` })

const presentShare = (share: Share) => ({ ...partyOf(share), amount: `${share.amount}` })

function presentLots(lots: readonly Lot[] = [], most: number) {
  return {
    expiring: lots.length > 0 ? lots.slice(0, most).map(presentLot) : undefined,
    expiringLater: lots.length > most ? `${amountIn(lots.slice(most))}` : undefined,
  }
}

export const presentWallet = (wallet: ShownWallet, mostDeadlines: number = LIMITS.shownDeadlines): Json<'Wallet'> => ({
  ledger: wallet.ledger,
  id: wallet.id,
  balance: `${wallet.balance}`,
  held: `${wallet.held}`,
  owed: `${wallet.owed}`,
  available: `${available(wallet)}`,
  creditLimit: `${wallet.creditLimit}`,
  ...presentLots(wallet.expiring?.available, mostDeadlines),
  alertBelow: wallet.alertBelow?.map(String),
  frozen: wallet.frozen,
  attributes: wallet.attributes,
  version: wallet.version,
  heldIncludesLapsed: wallet.heldIncludesLapsed,
})

const presentBudgets = (budgets: readonly BudgetTerms[] | undefined) =>
  budgets?.map(({ id, per, max }) => ({ id, per, max: max?.toString() }))

export const presentBudget = (budget: Budget): Json<'Budget'> => ({
  id: budget.id,
  per: budget.per,
  ...periodOf(budget.per, budget.from ?? ''),
  spent: `${budget.spent}`,
  held: `${budget.held}`,
  used: `${usedIn(budget)}`,
})

/** Its funds that expire, by deadline. A hold that has lapsed has none remaining, whether or not that is recorded. */
function presentHoldLots(hold: Hold): Json<'Hold'>['expiring'] {
  if (!hold.expiring && !hold.taken) return undefined
  const [held, taken = []] = [split(hold.expiring ?? [], remaining(hold))[0], hold.taken]
  const lots = merged(held, taken).filter(({ expiresAt }) => expiresAt < NEVER)
  const shown = lots.slice(0, LIMITS.shownDeadlines).map(({ expiresAt, amount }) => {
    const refundable = amountIn(taken.filter((lot) => lot.expiresAt === expiresAt))
    return { expiresAt: iso(expiresAt), remaining: `${amount - refundable}`, refundable: `${refundable}` }
  })
  return ifAny(shown)
}

export const presentHold = (hold: Hold): Json<'Hold'> => ({
  ref: hold.ref,
  status: hold.status,
  amount: `${hold.amount}`,
  captured: `${hold.captured}`,
  released: `${hold.released}`,
  remaining: `${remaining(hold)}`,
  overage: `${hold.overage}`,
  refunded: `${hold.refunded}`,
  version: hold.version,
  actor: hold.actor,
  createdAt: iso(hold.createdAt),
  updatedAt: iso(hold.updatedAt),
  expiresAt: isoIfSet(hold.expiresAt),
  expiryRecorded: hold.status === 'expired' ? !hold.unrecorded : undefined,
  order: hold.order,
  funds: hold.funds,
  expiring: presentHoldLots(hold),
  budgets: presentBudgets(hold.budgets),
  payees:
    hold.payees &&
    paidBy(hold).map((payee) => ({ ...partyOf(payee), paid: `${payee.paid}`, refunded: `${payee.refunded}` })),
  ...notesOf(hold),
})

export const presentEntry = ({ wallet, hold, legs, ...entry }: Entry): Json<'Entry'> => ({
  seq: wallet.version,
  holdSeq: hold && wallet.holdSeq,
  journalSeq: legs && wallet.journalSeq,
  type: entry.type,
  amount: `${entry.amount}`,
  at: iso(wallet.at),
  bookedOn: entry.bookedOn,
  actor: entry.actor,
  key: entry.key,
  expiresAt: isoIfSet(entry.expiresAt),
  counterparty: entry.counterparty,
  counterpartyRef: entry.counterpartyRef,
  waitingRef: entry.waitingRef,
  order: entry.order,
  payees: entry.payees?.map(presentShare),
  budgets: presentBudgets(entry.budgets),
  fellBelow: entry.fellBelow?.map(String),
  ...notesOf(entry),
  wallet: presentWallet(wallet),
  hold: hold && presentHold(hold),
  legs: legs?.map(({ account, side, amount }) => ({ account, side, amount: `${amount}` })),
})

export const presentOutcome = ({ wallet, hold, entry, heldIncludesLapsed }: Outcome): Json<'Result'> => ({
  wallet: presentWallet({ ...wallet, heldIncludesLapsed }),
  hold: hold && presentHold(hold),
  entry: entry ? presentEntry(entry) : null,
})

export const presentBooked = ({ balance, owed }: Booked): Json<'Statement'>['opening'] => ({
  balance: `${balance}`,
  owed: `${owed}`,
})

const presentLine = ({ ledger, wallet, amount }: Line) => ({ ledger, wallet, amount: `${amount}` })

/** `part` is the row of history that a reply or an event is about. */
export const presentOrder = (order: Order, part?: Change): Json<'Order'> => ({
  id: order.id,
  customer: order.customer,
  ledger: order.ledger,
  total: `${order.total}`,
  budgets: presentBudgets(budgetsOf(order)),
  reserve: order.reserve.map((line) => ({ ...presentLine(line), budgets: presentBudgets(budgetsOf(order, line)) })),
  lines: progressOf(order).map((line) => ({
    ...presentLine(line),
    shipped: `${line.shipped}`,
    refunded: `${line.refunded}`,
  })),
  tenders: order.tenders?.map((tender) => ({
    ...presentShare(tender),
    shipped: `${tender.shipped}`,
    refunded: `${tender.refunded}`,
  })),
  status: order.status,
  funds: order.funds,
  approveBy: iso(order.approveBy),
  shipBy: iso(order.shipBy),
  version: order.version,
  actor: order.actor,
  updatedBy: order.updatedBy,
  partId: order.partId,
  part: part && presentChange(part),
  createdAt: iso(order.createdAt),
  updatedAt: iso(order.updatedAt),
  shippedAt: isoIfSet(order.shippedAt),
  ...notesOf(order),
})

export const presentChange = (change: Change): Json<'OrderChange'> => ({
  version: change.version,
  type: change.type,
  at: iso(change.at),
  actor: change.actor,
  ...notesOf(change),
  id: change.id,
  lines: change.lines?.map(presentLine),
  tenders: change.tenders?.map(presentShare),
  shipment: change.shipment,
  approveBy: isoIfSet(change.approveBy),
  shipBy: isoIfSet(change.shipBy),
})

export const presentLedger = (name: string, ledger: LedgerConfig): Json<'Ledger'> => ({
  name,
  unit: ledger.unit,
  exponent: ledger.exponent,
  timeZone: timeZoneOf(ledger),
  ownerMayRead: ledger.ownerMayRead ?? false,
  accounts: [CASH, SETTLEMENT, RECEIVABLE, CLEARING, ...(ledger.accounts ?? [])],
  alertBelow: ledger.alertBelow,
  salesAccounts: ledger.salesAccounts,
  attributes: ledger.attributes ?? {},
})

export const presentPeriod = (ledger: string, period: Period | undefined): Json<'Period'> => ({
  ledger,
  closedThrough: period?.closedThrough ?? null,
  actor: period?.actor,
  updatedAt: isoIfSet(period?.updatedAt),
  ...notesOf(period ?? {}),
})

export function presentProblem(refusal: Refusal): Json<'Problem'> {
  const { refused: code, detail, shortfall: _, hold, payees, deadline, now, resetsAt, ...rest } = refusal
  const [status, title, explain] = PROBLEMS[code]
  const facts = Object.entries(rest).map(([name, fact]) => [name, typeof fact === 'bigint' ? `${fact}` : fact])
  return {
    status,
    code,
    title,
    detail: detail ?? explain?.(refusal) ?? title,
    ...Object.fromEntries(facts),
    deadline: isoIfSet(deadline),
    now: isoIfSet(now),
    resetsAt: isoIfSet(resetsAt),
    payees: payees?.map((share) => ({ ...partyOf(share), refundable: `${share.amount}` })),
    hold: hold && presentHold(hold),
  }
}
