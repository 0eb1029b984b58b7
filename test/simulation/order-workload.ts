import { orderName } from './model/books.js'
import { isMoney, linesOf } from './model/order-record.js'
import type { Workload } from './workload.js'
import type { World } from './world.js'

const NEXT_STEPS = {
  pending: { approve: 12, ship: 1, shipment: 1, amendment: 2, refund: 0.5, cancel: 1, extend: 2, place: 1 },
  approved: { approve: 1, ship: 3, shipment: 12, amendment: 5, refund: 4, cancel: 2, extend: 2, place: 1 },
  ended: { approve: 2, ship: 2, shipment: 1, amendment: 1, refund: 5, cancel: 2, extend: 1, place: 1 },
}

/** Makes up orders' steps. */
export class OrderWorkload {
  readonly #placed = []

  constructor(
    private readonly world: World,
    private readonly workload: Workload,
  ) {}

  recentId(): string {
    return this.workload.recent(this.#placed)?.id ?? 'none'
  }

  /** With `id`, a step of that order. */
  step(id?: string) {
    const { workload } = this
    const { chance } = this.world.weather
    const placed = id ? this.#placed.find((each) => each.id === id) : chance.odds(0.8) && workload.recent(this.#placed)
    if (!placed) return this.#place()

    const order = this.world.books.at().get(orderName(placed.id))
    const op = chance.weighted(NEXT_STEPS[order?.status ?? 'pending'] ?? NEXT_STEPS.ended)
    if (op === 'place') return chance.odds(0.5) ? placed : { ...placed, reason: workload.name('c') }
    const step = {
      op,
      id: placed.id,
      reason: chance.odds(0.8) ? workload.name('c') : undefined,
      reference: workload.reference(),
    }
    if (op === 'extend') return { ...step, ...this.#deadlines() }
    if (op === 'ship' && chance.odds(0.3)) return { ...step, payees: this.#payees(placed, Number(placed.total)) }
    if (!['shipment', 'amendment', 'refund'].includes(op)) return step

    // A used id now and then, with another body.
    const part = chance.odds(0.1) ? 'p0' : workload.name('p')
    return { ...step, part, ...this.#part(op, order ?? { ...placed, lines: linesOf(placed) }) }
  }

  /** A refund from one of an order's holds. */
  refundOf(id: string) {
    const { workload } = this
    const { ledger, wallet } = this.world.weather.chance.pick(linesOf(this.#placed.find((order) => order.id === id)))
    const notes = { reason: workload.name('c'), reference: workload.reference() }
    return { op: 'refund', ledger, wallet, ref: id, amount: '1', key: workload.name('k'), ...notes }
  }

  #deadlines() {
    const [approveBy, shipBy] = [this.workload.deadline(400_000), this.workload.deadline(400_000)].sort()
    return { approveBy, shipBy }
  }

  #payees({ ledger, customer }, amount: number) {
    return this.workload.payees({ ledger, wallet: customer }, amount)
  }

  #part(op: string, order) {
    const { workload } = this
    const { chance } = this.world.weather
    const amountOf = ({ amount, shipped = 0, refunded = 0 }) => {
      if (op === 'shipment') return workload.near(amount - shipped)
      if (op === 'refund') return workload.near(shipped - refunded)
      return `${chance.odds(0.35) ? shipped : Math.max(0, Number(amount) + chance.whole(-3, 4))}`
    }
    const { ledger, wallet } = chance.pick(workload.wallets)
    const isNew = chance.odds(op === 'amendment' ? 0.3 : 0.03) && !order.lines.some((line) => line.wallet === wallet)
    const some = order.lines.filter(() => chance.odds(0.6))
    const lines = [...(some.length > 0 ? some : [order.lines[0]]), ...(isNew ? [{ ledger, wallet, amount: 2 }] : [])]

    const money = lines.find((line) => isMoney(order, line))
    const reserve = lines
      .filter((line) => line !== money)
      .map((line) => ({ ledger: line.ledger, wallet: line.wallet, amount: amountOf(line) }))
    const body = { total: money && amountOf(money), reserve: reserve.length > 0 ? reserve : undefined }
    if (op !== 'shipment') return body
    if (chance.odds(0.03)) return { final: true }
    const payees = money && chance.odds(0.4) ? this.#payees(order, Number(body.total)) : undefined
    return { ...body, payees, final: chance.odds(0.1) || undefined }
  }

  /** An order in one call, with a line in this wallet. */
  checkout(home) {
    return this.#place(home)
  }

  #place(shared?: object) {
    const { workload } = this
    const { chance } = this.world.weather
    const id = workload.name('o')
    const payer = chance.pick(workload.wallets)
    const others = workload.wallets.filter((home) => home !== payer && (shared ? home === shared : chance.odds(0.25)))
    // Direct commands then try the order's holds, and sometimes take the ref first.
    for (const { refs } of [payer, ...others]) if (chance.odds(0.3)) refs.push(id)
    const reserve = others.map(({ ledger, wallet }) => ({ ledger, wallet, amount: `${chance.whole(1, 6)}` }))
    const total = reserve.length > 0 && chance.odds(0.1) ? '0' : `${chance.whole(1, 20)}`
    const { approveBy, shipBy } = this.#deadlines()
    const order = { op: 'place', id, customer: payer.wallet, ledger: payer.ledger, total, reserve, shipBy }
    this.#placed.push({
      ...order,
      reference: workload.reference(),
      ...(chance.odds(0.3) && { approveBy }),
      ...((shared || chance.odds(0.5)) && { approve: true }),
    })
    return this.#placed.at(-1)
  }
}
