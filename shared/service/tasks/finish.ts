import { cancelIfOverdue } from '../../orders/operations/cancel.js'
import { finish, nextShippedAt, takesSeveralSteps } from '../../orders/operations/finish.js'
import { hasUnsettled, isOverdue, isUnfinished, linesOf, type Order } from '../../orders/order.js'
import { MAX_ITEMS } from '../../store/format/schema.js'
import type { UnitOfWork } from '../../store/write/unit-of-work.js'
import { dayOf } from '../../wallets/day.js'
import { dueBy } from '../../wallets/expiring/lots.js'
import { SERVICE } from '../../wallets/hold.js'
import { walletsIn } from '../../wallets/payees/party.js'
import { refuse } from '../../wallets/refusal.js'
import { type Handler, type Moment, peekAll, type Scope, type Touch } from './handler.js'
import { isConfigured, storeStep } from './store-step.js'
import type { Task } from './task.js'

// The steps that the service takes by itself.

type OfOrder = { readonly id: string }

const holdsOf = (work: UnitOfWork, order: Order): Touch[] =>
  linesOf(order).flatMap((line) =>
    isConfigured(work, line) ? { ledger: line.ledger, id: line.wallet, ref: order.id } : [],
  )

/** The lines whose next charge is for what shipped before today, each with that day in its ledger. */
function backdatedIn(work: UnitOfWork, order: Order, time: number): (Touch & { day: string })[] {
  const shippedAt = nextShippedAt(order)
  if (shippedAt === undefined) return []
  return holdsOf(work, order).flatMap((line) => {
    const timeZone = work.timeZoneOf(line)
    const day = dayOf(shippedAt, timeZone)
    return day < dayOf(time, timeZone) ? { ...line, day } : []
  })
}

/** Loads all its shipments, so that the commits after the first need no read. */
export async function loadSettlement(work: UnitOfWork, { id }: OfOrder, time: number): Promise<Scope> {
  const order = await work.peekOrder(id)
  if (!order || !(hasUnsettled(order) || isUnfinished(order))) return { orders: [id] }

  const payees = hasUnsettled(order) && isConfigured(work, order) ? walletsIn(order.paid) : []
  const wallets = [...holdsOf(work, order), ...payees.map((payee) => ({ ledger: order.ledger, id: payee }))]
  await Promise.all([
    peekAll(work, wallets),
    ...(order.unsettled ?? []).map(([version]) => work.peekChange(id, version)),
    ...backdatedIn(work, order, time).map((each) => work.peekClosedThrough(each)),
  ])
  return { orders: [id], wallets }
}

/**
 * Whether a backdated settling surely fits a commit. A queue's page and the order take an item each, a wallet up to 5
 * and a ledger's period 1. A line takes a sixth if it frees both expired funds and others that pay a debt.
 */
async function hasRoomToBackdate(work: UnitOfWork, order: Order, now: number): Promise<boolean> {
  const lines = holdsOf(work, order)
  let items = 2 + 5 * (lines.length + walletsIn(order.paid).length) + new Set(lines.map(({ ledger }) => ledger)).size
  for (const line of lines) {
    const [{ owed }, hold] = await Promise.all([work.peekWallet(line), work.peekHold(line, order.id)])
    if (owed > 0n && dueBy(hold?.expiring, now).length > 0) items++
  }
  return items <= MAX_ITEMS
}

/** A sale belongs to the day of shipping. Nothing may stop its charge, so if that day is closed, or can't be checked, it counts today. */
async function bookingDays(work: UnitOfWork, order: Order, now: number): Promise<Map<string, string>> {
  const days = new Map<string, string>()
  const backdated = backdatedIn(work, order, now)
  if (backdated.length === 0 || !(await hasRoomToBackdate(work, order, now))) return days
  for (const line of backdated) if (line.day > ((await work.closedThrough(line)) ?? '')) days.set(line.ledger, line.day)
  return days
}

async function settleOnce(work: UnitOfWork, { id }: OfOrder, moment: Moment) {
  const order = await work.order(id)
  if (!order) return { result: refuse('ORDER_NOT_FOUND') }

  const { now } = moment
  const bookedOn = await bookingDays(work, order, now)
  const [oldest] = order.unsettled ?? []
  const step = { actor: SERVICE, now, bookedOn, shipment: oldest && (await work.peekChange(id, oldest[0])) }
  return storeStep(work, order, finish(order, step), step, moment)
}

/** What must come before a step that needs the order's shipments to have been charged. */
export const settlementOf = (order: Order | undefined): Task<'settle'> | undefined =>
  order && hasUnsettled(order) ? { kind: 'settle', id: order.id } : undefined

export const settleHandler: Handler<'settle'> = {
  scope: ({ id }) => ({ orders: [id] }),
  load: loadSettlement,
  decide: settleOnce,
}

/** It takes the last step itself, so that orders which need only one can share a commit. */
export const finishHandler: Handler<'finish' | 'due'> = {
  scope: ({ id }) => ({ orders: [id] }),
  load: loadSettlement,
  decide: settleOnce,
  async prerequisite(work, { id }) {
    const order = await work.peekOrder(id)
    return order && takesSeveralSteps(order) ? settlementOf(order) : undefined
  },
}

/** Cancelling needs no wallet, so it isn't held up by one. The cancel's event then does the rest. */
export const dueHandler: Handler<'due'> = {
  scope: finishHandler.scope,

  async load(work, task, time) {
    const order = await work.peekOrder(task.id)
    return order && isOverdue(order, time) ? { orders: [task.id] } : loadSettlement(work, task, time)
  },

  async prerequisite(work, task, now) {
    const order = await work.peekOrder(task.id)
    return order && isOverdue(order, now) ? undefined : finishHandler.prerequisite?.(work, task, now)
  },

  async decide(work, task, moment) {
    const order = await work.order(task.id)
    if (!order || !isOverdue(order, moment.now)) return settleOnce(work, task, moment)
    return storeStep(work, order, { order: cancelIfOverdue(order, moment.now) }, { actor: SERVICE }, moment)
  },
}
