import type { Chance } from './chance.js'
import { addDays, dayAt, HOUR, startOf, ZONES } from './model/zones.js'
import type { Settings } from './world.js'

const MINUTE = 60_000
const PLAIN_DAY = '2027-03-20'

/** A seed's time zones, and when it runs. Its `turn` is a time at which what one of its ledgers calls a day matters. */
export function calendarFor(chance: Chance): Pick<Settings, 'zones' | 'start' | 'turn'> {
  const zones = { usd: chance.pick(Object.keys(ZONES)), stock: chance.pick(Object.keys(ZONES)) }
  const zone = chance.pick([zones.usd, zones.usd, zones.stock])
  const changesAt = Date.parse(ZONES[zone].changesAt)
  // The midnight at either end of a day that is an hour short or long.
  const day = changesAt && chance.odds(0.6) ? addDays(dayAt(changesAt, zone), chance.whole(0, 1)) : PLAIN_DAY
  const midnight = startOf(day, zone)
  const turns = {
    midnight,
    closable: midnight + 15 * MINUTE,
    // Where a day would turn if the zone, or its change, were ignored.
    utc: startOf(day, 'UTC'),
    hourOff: midnight + chance.pick([-HOUR, HOUR]),
  }
  const turn = turns[chance.weighted({ midnight: 6, closable: 3, utc: 1, hourOff: 1 })]
  return { zones, turn, start: turn - chance.whole(10_000, MINUTE) }
}
