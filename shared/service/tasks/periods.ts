import { closePeriod } from '../../wallets/period.js'
import { isRefusal } from '../../wallets/refusal.js'
import type { Handler } from './handler.js'

export const periodHandler: Handler<'period'> = {
  scope: () => ({}),
  load: (work, { period }) => work.peekPeriod(period.ledger).then(() => ({})),

  async decide(work, { period: command, actor }, { now }) {
    const period = await work.period(command.ledger)
    const timeZone = work.timeZoneOf(command)
    const result = closePeriod(period, command, { actor, now: Math.max(now, period?.updatedAt ?? 0), timeZone })
    if (!isRefusal(result) && result !== period) {
      await work.expectSettings(command.ledger, now)
      work.putPeriod(result)
    }
    return { result }
  },
}
