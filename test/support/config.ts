import type { ConfigInput } from '../../shared/contract/config.js'

/** Where the manual clock stands when a test begins. */
export const START = Date.parse('2030-03-15T12:00:00Z')
export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

/** The time `ms` after the start, as the API writes it. */
export const at = (ms: number): string => new Date(START + ms).toISOString()

export const CONFIG: ConfigInput = {
  ledgers: {
    usd: {
      unit: 'USD',
      exponent: 2,
      ownerMayRead: true,
      accounts: ['promotions'],
      attributes: { plan: { values: ['free', 'pro'], blank: 'free' }, note: {} },
    },
    points: { unit: 'point', exponent: 0, ownerMayRead: true },
    stock: { unit: 'item', exponent: 0 },
  },
}
