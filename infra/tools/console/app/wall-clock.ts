import { dayOf, UTC } from '../../../../shared/wallets/day.js'

/** Making a format takes far longer than using one. */
const formats = new Map<string, Intl.DateTimeFormat>()

/**
 * What a clock in the zone showed. The offset names the zone, since an abbreviation can mean several, and the zone's
 * own name can't tell apart the hour that comes twice when the clocks go back.
 */
export function wallClock(iso: string, timeZone: string): { day: string; clock: string; offset: string } {
  const time = Date.parse(iso)
  const day = dayOf(time, timeZone)
  if (timeZone === UTC) return { day, clock: iso.slice(11, 19), offset: UTC }
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('en-GB', {
      timeZone,
      hour: '2-digit',
      minute: '2-digit',
      second: '2-digit',
      hourCycle: 'h23',
      timeZoneName: 'shortOffset',
    })
  formats.set(timeZone, format)
  const parts = Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]))
  const offset = `${parts.timeZoneName}`.replace(/^GMT(\+0$)?/, UTC).replace('-', '−')
  return { day, clock: `${parts.hour}:${parts.minute}:${parts.second}`, offset }
}
