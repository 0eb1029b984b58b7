import type { Entry } from '../../../../../shared/client/index.js'
import { dayOf } from '../../../../../shared/wallets/day.js'

export const isBackdated = ({ at, bookedOn }: Entry, timeZone: string): boolean =>
  dayOf(Date.parse(at), timeZone) !== bookedOn
