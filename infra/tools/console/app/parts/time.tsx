import { createContext } from 'preact'
import { useContext } from 'preact/hooks'
import { UTC } from '../../../../../shared/wallets/day.js'
import { wallClock } from '../wall-clock.js'

/** A ledger's, never the browser's, so that times agree with booking days and two people read the same. */
export const TimeZone = createContext(UTC)

export function Time({ iso, exact }: { iso: string; exact?: boolean }) {
  const timeZone = useContext(TimeZone)
  const { day, clock, offset } = wallClock(iso, timeZone)
  return (
    <time dateTime={iso} title={`${iso}, shown in ${timeZone}`}>
      {day} {clock}
      {exact && iso.slice(19, 23)}&nbsp;{offset}
    </time>
  )
}
