import { dayOf, UTC } from '../../../shared/wallets/day.js'
import { CliError, EXIT } from './errors.js'

export function checkDays({ from, through }: { from?: string; through?: string }): void {
  if (from === undefined || through === undefined || from <= through) return
  throw new CliError(`--from ${from} is after --through ${through}. Swap them.`, EXIT.usage)
}

const DAY = 86_400_000

/** A file has many rows and few days. */
const starts = new Map<string, number>()

/** A day's first moment. It is searched for, since where the clocks change a day may have no midnight, or two. */
export function startOfDay(day: string, timeZone: string): number {
  if (timeZone === UTC) return Date.parse(day)
  const name = `${day} ${timeZone}`
  const known = starts.get(name)
  if (known !== undefined) return known

  let [before, within] = [Date.parse(day) - DAY, Date.parse(day) + DAY]
  while (within - before > 1) {
    const middle = Math.floor((before + within) / 2)
    // Not compared as text, in which the year 10000 comes first.
    if (Date.parse(dayOf(middle, timeZone)) < Date.parse(day)) before = middle
    else within = middle
  }
  starts.set(name, within)
  return within
}
