import { notesOf } from '../../wallets/hold.js'
import { type Share, walletsIn } from '../../wallets/payees/party.js'
import { MOST_WAITS_A_REFUND } from '../../wallets/payees/waiting.js'
import { isRefusal, refuse } from '../../wallets/refusal.js'
import { type Amounts, isMoney, lineIn, namedIn, progressOf, whereIs, withProgress } from '../lines.js'
import type { Order } from '../order.js'
import { noRoomFor, type Part, withPart } from '../parts.js'
import { advanceApart, holdOf, type OrderDecision, type Step } from '../step.js'

export interface Return extends Amounts {
  readonly payees?: readonly Share[]
}

/**
 * Gives back money and stock that have shipped, whatever the order's status. Its shipments must all be settled.
 * Each hold keeps the cap, since it can be refunded directly too.
 */
export function refund(order: Order, step: Step & Return, part: Part): OrderDecision {
  const lines = noRoomFor(order, part) ?? namedIn(order, step)
  if (isRefusal(lines)) return lines
  // Such a line may have no hold to ask.
  const unshipped = lines.find((line) => !lineIn(progressOf(order), line)?.shipped)
  if (unshipped)
    return refuse('EXCEEDS_CAPTURED', { ...whereIs(unshipped), refundable: 0n, requested: unshipped.amount })

  const { payees } = step
  const mostWaits = roomForWaits(lines.length, walletsIn(order.paid).length)
  const fields = { progress: withProgress(order, 'refunded', lines), parts: withPart(order, part) }
  return {
    ...advanceApart(order, 'order.refunded', fields, step, { id: part.id, lines }),
    commands: lines.map((line) => {
      const ofMoney = isMoney(order, line) && { payees, mostWaits }
      return { op: 'refund', ...holdOf(order, line), amount: line.amount, ...notesOf(step), ...ofMoney }
    }),
  }
}

/** Of a transaction's 100 items, a queue's page takes 1, the order 2, a line up to 5, a payee 2 and a waiting share 3. */
const roomForWaits = (lines: number, payees: number) =>
  Math.min(MOST_WAITS_A_REFUND, Math.floor((97 - 5 * lines - 2 * payees) / 3))
