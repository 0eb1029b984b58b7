import { type ClosePeriod, closePeriod, type Period } from '../wallets/period.js'
import { isRefusal } from '../wallets/refusal.js'
import type { Task } from './task.js'

export const periodTask = (command: ClosePeriod, actor: string): Task<Period> => ({
  prepare: (draft) => draft.peekPeriod(command.ledger).then(() => []),
  async decide(draft, now) {
    const period = await draft.period(command.ledger)
    const result = closePeriod(period, command, { actor, now: Math.max(now, period?.updatedAt ?? 0) })
    if (!isRefusal(result) && result !== period) draft.putPeriod(result)
    return { result }
  },
})
