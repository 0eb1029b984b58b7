import type { Command } from '../wallets/command.js'
import type { Notes } from '../wallets/hold.js'
import { linesOf, type Order } from './order.js'

/** The wallet commands that must be in the same commit as the order's latest change. */
export function commandsFor(order: Order, { reason, metadata }: Notes): Command[] {
  return linesOf(order).flatMap(({ ledger, wallet, amount }): Command[] => {
    const target = { ledger, wallet, ref: order.id }
    if (order.event === 'order.approved') return [{ op: 'hold', ...target, amount, reason, metadata }]
    if (order.event === 'order.settled') return [{ op: 'settle', ...target }]
    if (order.event === 'order.released') return [{ op: 'release', ...target, reason: order.reason }]
    return []
  })
}
