import { expect, test } from 'vitest'
import { endOfDay, monthBefore } from '../../infra/tools/calendar.js'
import { wallClock } from '../../infra/tools/console/app/wall-clock.js'

test.each([
  ['2030-03-31T23:30:00.000Z', 'UTC', '2030-03-31 23:30:00 UTC'],
  ['2030-01-01T00:00:00.000Z', 'Europe/London', '2030-01-01 00:00:00 UTC'],
  ['2030-10-27T00:30:00.000Z', 'Europe/London', '2030-10-27 01:30:00 UTC+1'],
  ['2030-10-27T01:30:00.000Z', 'Europe/London', '2030-10-27 01:30:00 UTC'],
  ['2030-03-01T18:30:00.000Z', 'Asia/Kolkata', '2030-03-02 00:00:00 UTC+5:30'],
  ['2030-03-01T00:00:00.000Z', 'America/New_York', '2030-02-28 19:00:00 UTC−5'],
])('%s in %s shows as %s', (iso, zone, shown) => {
  const { day, clock, offset } = wallClock(iso, zone)
  expect(`${day} ${clock} ${offset}`).toBe(shown)
})

test.each([
  ['2030-03-01', 'UTC', '2030-03-01T23:59:59.999Z'],
  ['2030-03-31', 'Europe/London', '2030-03-31T22:59:59.999Z'],
  ['9999-12-31', 'America/New_York', '9999-12-31T23:59:59.999Z'],
])('%s in %s ends at %s', (day, zone, end) => {
  expect(endOfDay(day, zone).toISOString()).toBe(end)
})

test.each([
  ['2030-01-31', '2029-12-01', '2029-12-31'],
  ['2032-03-31', '2032-02-01', '2032-02-29'],
])('the month before %s is from %s through %s', (day, from, through) => {
  expect(monthBefore(day)).toEqual({ from, through })
})
