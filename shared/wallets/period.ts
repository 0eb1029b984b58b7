import { dayOf } from './day.js'
import { type Notes, notesOf } from './hold.js'
import { type Refusal, refuse } from './refusal.js'

export interface Period extends Notes {
  readonly ledger: string
  readonly closedThrough: string
  readonly version: number
  readonly actor: string
  readonly updatedAt: number
}

export interface ClosePeriod extends Notes {
  readonly ledger: string
  readonly closedThrough: string
}

/** Long enough for every posting dated that day to have landed, so that today's postings needn't read the period. */
const GRACE = 15 * 60_000

/** Gives the period as it should now stand: the same object if nothing has to change. */
export function closePeriod(
  period: Period | undefined,
  { ledger, closedThrough, ...notes }: ClosePeriod,
  { actor, now, timeZone }: { actor: string; now: number; timeZone: string },
): Refusal | Period {
  if (period?.closedThrough === closedThrough) return period

  const refusal = (detail: string) => refuse('PERIOD_INVALID', { closedThrough: period?.closedThrough, detail })
  if (period && closedThrough < period.closedThrough) {
    return refusal(`The books are closed through ${period.closedThrough}, and a period never moves back.`)
  }
  if (closedThrough >= dayOf(now - GRACE, timeZone)) {
    return refusal(`${closedThrough} can be closed once it has been over for 15 minutes (${timeZone}).`)
  }
  return { ledger, closedThrough, version: (period?.version ?? 0) + 1, actor, updatedAt: now, ...notesOf(notes) }
}
