import type { Line, Order, OrderChange, OrderEvent, Progress } from '../../orders/order.js'
import type { Payee } from '../../wallets/payees/party.js'
import type { Strings } from '../../wallets/wallet.js'

// An order and its changes as JSON.

/** With its bigints as strings. */
type Packed<T> = { [Field in keyof T]: bigint extends T[Field] ? Exclude<T[Field], bigint> | string : T[Field] }

const packLine = (line: Line): Packed<Line> => ({ ...line, amount: `${line.amount}` })
const unpackLine = (line: Packed<Line>): Line => ({ ...line, amount: BigInt(line.amount) })

const packPayee = ({ amount, ...payee }: Payee): Packed<Payee> => ({ ...payee, amount: amount?.toString() })
const unpackPayee = ({ amount, ...payee }: Packed<Payee>): Payee =>
  amount === undefined ? payee : { ...payee, amount: BigInt(amount) }

export const packChange = (change: OrderChange) => ({
  ...change,
  lines: change.lines?.map(packLine),
  payees: change.payees?.map(packPayee),
})

export const unpackChange = (packed: ReturnType<typeof packChange>): OrderChange => ({
  ...packed,
  lines: packed.lines?.map(unpackLine),
  payees: packed.payees?.map(unpackPayee),
})

/**
 * Terse, so that an approved order stays within the kilobyte that a write is billed by. The time counts from the
 * order's placing, and no actor means whoever placed it. The first step's reference is the order's own.
 */
type PackedStep = [
  version: number,
  type: string,
  after: number,
  actor?: string | null,
  reason?: string | null,
  metadata?: Strings | null,
  reference?: string,
]

const PREFIX = 'order.'

function packStep({ version, type, at, actor, reason, metadata, reference }: OrderChange, order: Order): PackedStep {
  const step: PackedStep = [
    version,
    type.slice(PREFIX.length),
    at - order.createdAt,
    actor === order.actor ? undefined : actor,
    reason,
    metadata,
    version === 1 ? undefined : reference,
  ]
  while (step.at(-1) === undefined) step.pop()
  return step
}

const unpackStep = (
  [version, type, after, actor, reason, metadata, reference]: PackedStep,
  order: Pick<Order, 'actor' | 'createdAt' | 'reference'>,
): OrderChange => ({
  version,
  type: (PREFIX + type) as OrderEvent,
  at: order.createdAt + after,
  actor: actor ?? order.actor,
  reason: reason ?? undefined,
  metadata: metadata ?? undefined,
  reference: version === 1 ? order.reference : reference,
})

const MEASURES = ['shipped', 'settled', 'refunded'] as const

const convert = <From, To>(line: Record<(typeof MEASURES)[number], From>, to: (amount: From) => To) =>
  Object.fromEntries(MEASURES.map((measure) => [measure, to(line[measure])])) as Record<(typeof MEASURES)[number], To>

export const packOrder = (order: Order) => ({
  ...order,
  total: `${order.total}`,
  reserve: order.reserve.map(packLine),
  history: order.history?.map((change) => packStep(change, order)),
  progress: order.progress?.map((line): Packed<Progress> => ({ ...line, ...convert(line, String) })),
  payees: order.payees?.map(packPayee),
})

export const unpackOrder = (packed: ReturnType<typeof packOrder>): Order => ({
  ...packed,
  total: BigInt(packed.total),
  reserve: packed.reserve.map(unpackLine),
  history: packed.history?.map((step) => unpackStep(step, packed)),
  progress: packed.progress?.map((line) => ({ ...line, ...convert(line, BigInt) })),
  payees: packed.payees?.map(unpackPayee),
})
