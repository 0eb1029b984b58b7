import { type Days, dayOf, UTC } from '../../shared/wallets/day.js'

const DAY = 86_400_000
/** The API takes no later time. */
const LAST_TIME = Date.UTC(10_000, 0) - 1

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

const addDays = (day: string, count: number) => dayOf(Date.parse(day) + count * DAY, UTC)

/** A day's last millisecond. */
export const endOfDay = (day: string, timeZone: string): Date =>
  new Date(Math.min(startOfDay(addDays(day, 1), timeZone) - 1, LAST_TIME))

export const monthThrough = (day: string): Days => ({ from: `${day.slice(0, 7)}-01`, through: day })

export const monthBefore = (day: string): Days => monthThrough(addDays(monthThrough(day).from, -1))
