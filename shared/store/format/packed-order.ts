import { amountFor, withAmounts } from '../../orders/lines.js'
import {
  type Agreed,
  type Change,
  type Line,
  linesOf,
  type Order,
  type OrderBudget,
  type OrderEvent,
  type PartKind,
  type Progress,
  type Tender,
} from '../../orders/order.js'
import { notesOf } from '../../wallets/hold.js'
import { ifAny, type Party, type Payee, partyOf, type Share } from '../../wallets/payees/party.js'
import type { Strings } from '../../wallets/wallet.js'
import type { StoredOrder } from './order-history.js'
import { packPaid, unpackPaid } from './packed.js'

// An order and its changes as JSON. Whatever follows from the rest is left out, so that an approved order stays
// within the kilobyte that a write is billed by.

/** With its bigints as strings. */
type Packed<T> = { [Field in keyof T]: bigint extends T[Field] ? Exclude<T[Field], bigint> | string : T[Field] }

const packAmount = <T extends { amount: bigint }>({ amount, ...rest }: T) => ({ ...rest, amount: `${amount}` })
const unpackAmount = <T extends { amount: string }>({ amount, ...rest }: T) => ({ ...rest, amount: BigInt(amount) })

const packPayee = ({ amount, ...payee }: Payee): Packed<Payee> => ({ ...payee, amount: amount?.toString() })
const unpackPayee = ({ amount, ...payee }: Packed<Payee>): Payee =>
  amount === undefined ? payee : { ...payee, amount: BigInt(amount) }

const packTender = ({ max, amount, ...tender }: Tender) => ({
  ...tender,
  max: max?.toString(),
  amount: `${amount}`,
  ...convert(tender, String),
})
const unpackTender = ({ max, amount, ...tender }: ReturnType<typeof packTender>): Tender => ({
  ...tender,
  max: max === undefined ? undefined : BigInt(max),
  amount: BigInt(amount),
  ...convert(tender, BigInt),
})

const packBudget = ({ max, ...budget }: OrderBudget) => ({ ...budget, max: max?.toString() })
const unpackBudget = ({ max, ...budget }: ReturnType<typeof packBudget>): OrderBudget => ({
  ...budget,
  max: max ? BigInt(max) : undefined,
})

export const packChange = (change: Change) => ({
  ...change,
  lines: change.lines?.map(packAmount),
  tenders: change.tenders?.map(packAmount),
  payees: change.payees?.map(packPayee),
  budgets: change.budgets?.map(packBudget),
})

export const unpackChange = (packed: ReturnType<typeof packChange>): Change => ({
  ...packed,
  lines: packed.lines?.map(unpackAmount),
  tenders: packed.tenders?.map(unpackAmount),
  payees: packed.payees?.map(unpackPayee),
  budgets: packed.budgets?.map(unpackBudget),
})

const packAgreed = ({ total, reserve, budgets, approveBy, shipBy }: Agreed) => ({
  total: `${total}`,
  reserve: reserve.map(packAmount),
  budgets: budgets?.map(packBudget),
  approveBy,
  shipBy,
})

const unpackAgreed = ({ total, reserve, budgets, approveBy, shipBy }: ReturnType<typeof packAgreed>): Agreed => ({
  total: BigInt(total),
  reserve: reserve.map(unpackAmount),
  budgets: budgets?.map(unpackBudget),
  approveBy,
  shipBy,
})

/** The time counts from the order's placing, and no actor means whoever placed it. The first reference is the order's own. */
type PackedStep = [
  version: number,
  type: string,
  after: number,
  actor?: string | null,
  reason?: string | null,
  metadata?: Strings | null,
  reference?: string | null,
  tenders?: readonly Packed<Share>[] | null,
  byOwner?: boolean,
]

const PREFIX = 'order.'

function packStep(
  { version, type, at, actor, reason, metadata, reference, tenders, byOwner }: Change,
  order: Order,
): PackedStep {
  const step: PackedStep = [
    version,
    type.slice(PREFIX.length),
    at - order.createdAt,
    actor === order.actor ? undefined : actor,
    reason,
    metadata,
    version === 1 ? undefined : reference,
    tenders?.map(packAmount),
    byOwner,
  ]
  while (step.at(-1) === undefined) step.pop()
  return step
}

const unpackStep = (
  [version, type, after, actor, reason, metadata, reference, tenders, byOwner]: PackedStep,
  order: PackedOrder,
): Change => ({
  version,
  type: (PREFIX + type) as OrderEvent,
  at: order.createdAt + after,
  actor: actor ?? order.actor,
  reason: reason ?? undefined,
  metadata: metadata ?? undefined,
  reference: version === 1 ? order.reference : (reference ?? undefined),
  tenders: tenders?.map(unpackAmount),
  byOwner,
})

const MEASURES = ['shipped', 'settled', 'refunded'] as const

const convert = <From, To>(line: Record<(typeof MEASURES)[number], From>, to: (amount: From) => To) =>
  Object.fromEntries(MEASURES.map((measure) => [measure, to(line[measure])])) as Record<(typeof MEASURES)[number], To>

const countOf = ({ parts }: Pick<Order, 'parts'>, kind: PartKind) => parts.filter((part) => part.kind === kind).length

const isShip = ({ type }: Change) => type === 'order.shipped'

/** Whether its other steps account for every version, so that none can have amended or extended it. */
function isAsPlaced(order: Order, history: readonly Change[]): boolean {
  const shipments = countOf(order, 'shipment')
  const unsettled = order.unsettled.filter(({ version }) => !history.some((change) => change.version === version))
  // The settling of a shipment that ended it is in `history`.
  const settledApart = shipments - unsettled.length - (order.funds === 'settled' && !history.some(isShip) ? 1 : 0)
  return order.version === history.length + shipments + settledApart + countOf(order, 'refund')
}

export function packOrder({ order, history, lastApart, earlier, part }: StoredOrder) {
  const { fingerprint, placed, progress, parts, unsettled, tenders, paid, ...rest } = order
  const ship = history.find(isShip)
  const hasShipments = countOf(order, 'shipment') > 0
  return {
    ...rest,
    ...packAgreed(order),
    terms: fingerprint,
    placed: placed && !isAsPlaced(order, history) ? packAgreed(placed) : undefined,
    history: order.version > 1 ? history.map((change) => packStep(change, order)) : undefined,
    lastApart,
    earlier,
    parts: ifAny(parts.map(({ kind, id, body, version }) => [kind, id, body, version] as const)),
    progress:
      hasShipments || countOf(order, 'refund') > 0
        ? progress.map((line): Packed<Progress> => ({ ...line, ...convert(line, String) }))
        : undefined,
    unsettled: ifAny(
      unsettled.flatMap(({ version, at }) =>
        history.some((each) => each.version === version) ? [] : [[version, at] as const],
      ),
    ),
    tenders: tenders?.map(packTender),
    paid: ifAny(paid.map((party): ReturnType<typeof packPaid> | Party => (tenders ? packPaid(party) : partyOf(party)))),
    part: part && packChange({ ...part, payees: undefined, budgets: undefined }),
    payees: ship?.payees?.map(packPayee),
    rest: hasShipments && ship?.lines ? linesOf(order).map((line) => `${amountFor(ship.lines, line)}`) : undefined,
  }
}

export type PackedOrder = ReturnType<typeof packOrder>

/** A change that no history was kept of, as of a first version or by release 0.1.0, is known if it is the latest. */
function stepsIn(packed: PackedOrder): Change[] {
  const { lastApart = 0, version, event: type, updatedAt: at, updatedBy: actor } = packed
  const steps = packed.history?.map((step) => unpackStep(step, packed)) ?? []
  if (Math.max(steps.at(-1)?.version ?? 0, lastApart) === version) return steps
  // The order's notes are merged from all its steps, so only these are known to be this step's.
  const notes = version === 1 ? notesOf(packed) : { reason: type === 'order.cancelled' ? packed.reason : undefined }
  return [...steps, { version, type, at, actor, ...notes }]
}

export function unpackOrder(packed: PackedOrder): StoredOrder {
  const { terms, placed: first, history: _, lastApart, earlier, part, payees, rest, ...fields } = packed
  const { status, funds } = packed
  const agreed = unpackAgreed(packed)
  const lines = linesOf({ ...packed, ...agreed })
  const steps = stepsIn(packed)
  const end = funds === 'held' ? steps.filter(({ type }) => type === 'order.shipped' || type === 'order.cancelled') : []
  const whole = ({ amount, ...line }: Line) => ({
    ...line,
    shipped: amount,
    settled: funds === 'held' ? 0n : amount,
    refunded: 0n,
  })
  const known: Order = {
    ...fields,
    ...agreed,
    budgets: agreed.budgets,
    fingerprint: terms,
    progress:
      packed.progress?.map((line) => ({ ...line, ...convert(line, BigInt) })) ??
      (status === 'shipped' ? lines.map(whole) : []),
    parts: packed.parts?.map(([kind, id, body, version]) => ({ kind, id, body, version: version ?? undefined })) ?? [],
    unsettled: [
      ...(packed.unsettled?.map(([version, at]) => ({ version, at })) ?? []),
      ...end.map(({ version, at }) => ({ version, at })),
    ],
    tenders: packed.tenders?.map(unpackTender),
    paid: packed.paid?.map(unpackPaid) ?? [],
  }
  const placed = first ? unpackAgreed(first) : isAsPlaced(known, steps) ? agreed : undefined

  const shipped =
    countOf(known, 'shipment') === 0 ? lines : rest && withAmounts(lines, (_, at) => BigInt(rest[at] as string))
  const history = steps.map((step): Change => {
    if (isShip(step)) return { ...step, lines: shipped, payees: payees?.map(unpackPayee) }
    if (step.version > 1 || !placed) return step
    return { ...step, lines: linesOf({ ...known, ...placed }), approveBy: placed.approveBy, shipBy: placed.shipBy }
  })
  return { order: { ...known, placed }, history, lastApart, earlier, part: part && unpackChange(part) }
}
