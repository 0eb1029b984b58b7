import * as z from 'zod/mini'
import { ORDER_EVENTS, ORDER_FUNDS, ORDER_STATUSES } from '../orders/order.js'
import { BUDGET_PERIODS } from '../wallets/budgets/budget.js'
import { isTimeZone } from '../wallets/day.js'
import { ENTRY_TYPES } from '../wallets/entry.js'
import { HOLD_STATUSES } from '../wallets/hold.js'

// All that readers rely on in each decoded item. The codecs have already made the amounts bigints, or failed to.

const LAST_TIME = 8.64e15

const text = z.string()
const count = z.int().check(z.nonnegative())
const time = z.number().check(z.gte(-LAST_TIME), z.lte(LAST_TIME))
const day = z.iso.date()

const lots = z.array(z.object({ expiresAt: time, amount: z.bigint().check(z.positive()) }))

const wallet = z.object({
  expiring: z.optional(z.object({ available: lots, everHeld: z.array(time) })),
  version: count,
  holdSeq: count,
  journalSeq: count,
  at: time,
  attributes: z.record(text, text),
})

const payees = z.optional(z.array(z.xor([z.object({ wallet: text }), z.object({ account: text })])))

const budget = z.object({ id: text, per: z.enum(BUDGET_PERIODS), from: z.optional(day) })
const budgets = z.optional(z.array(budget))

const hold = z.object({
  budgets,
  payees,
  expiring: z.optional(lots),
  ref: text,
  order: z.optional(text),
  trail: z.optional(z.array(count)),
  status: z.enum(HOLD_STATUSES),
  version: count,
  createdAt: time,
  updatedAt: time,
  expiresAt: z.optional(time),
})

const digits = text.check(z.regex(/^\d+$/))
const open = z.tuple([text, digits, z.optional(time), z.optional(z.array(z.tuple([digits, time])))])

const change = z.object({ version: count, type: z.enum(ORDER_EVENTS), at: time, actor: text, tenders: payees })

const order = z.object({
  status: z.enum(ORDER_STATUSES),
  funds: z.enum(ORDER_FUNDS),
  customer: text,
  ledger: text,
  tenders: payees,
  paid: payees,
  reserve: z.array(z.object({ ledger: text, wallet: text })),
  createdAt: time,
  updatedAt: time,
  approveBy: time,
  shipBy: time,
  unsettled: z.array(z.object({ version: count, at: time })),
})

const SHAPES = {
  wallet: z.object({
    wallet,
    open: z.object({ inline: z.array(open) }),
    runs: z.optional(z.tuple([day], count)),
    late: z.optional(z.object({ count, seqs: z.array(count) })),
  }),
  entry: z.object({
    type: z.enum(ENTRY_TYPES),
    bookedOn: day,
    late: z.optional(z.tuple([count, day])),
    wallet: z.extend(wallet, { version: count.check(z.positive()) }),
    hold: z.optional(hold),
    payees,
    budgets,
    counted: z.optional(z.object({ versions: z.array(count) })),
    key: z.optional(text),
    reference: z.optional(text),
    expiresAt: z.optional(time),
    legs: z.optional(z.array(z.object({ account: text }))),
  }),
  hold,
  open,
  key: z.union([z.object({ fingerprint: text, seq: count }), z.object({ fingerprint: text, wallet })]),
  budget: z.extend(budget, { at: time }),
  order: z.object({ order, history: z.array(change) }),
  change,
  period: z.object({ closedThrough: day, updatedAt: time }),
  fence: z.object({ closedThrough: day, version: count }),
  ledger: z.object({ unit: text, timeZone: z.optional(text.check(z.refine(isTimeZone))) }),
  rewind: z.object({ to: time }),
}

const compiled = new Map<keyof typeof SHAPES, z.ZodMiniType>()

/** The first, if it has any. A shape is compiled when it is first needed, and is then several times as fast. */
export function faultIn(kind: keyof typeof SHAPES, value: unknown): z.core.$ZodIssue | undefined {
  const shape = compiled.get(kind) ?? z.compile(SHAPES[kind])
  compiled.set(kind, shape)
  return z.validate(shape, value) ? undefined : shape.safeParse(value).error?.issues[0]
}
