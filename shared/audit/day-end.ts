import { dayOf } from '../wallets/day.js'

const MINUTE = 60_000
const DAY = 24 * 60 * MINUTE

/**
 * Adds up the changes made by the end of a day, before the zone is known. A scan may meet a ledger's own item last,
 * and fetching it first would need a permission beyond `Scan`.
 */
export class SumByDayEnd {
  readonly #byMinute = new Map<number, bigint>()
  readonly #endInUtc: number

  constructor(private readonly day: string) {
    this.#endInUtc = Date.parse(day) + DAY
  }

  add(time: number, change: bigint): void {
    // No zone is a day away from UTC, so only the minutes this close to its midnight need telling apart.
    if (change === 0n || time >= this.#endInUtc + DAY) return
    const minute = Math.floor(Math.max(time, this.#endInUtc - DAY) / MINUTE)
    this.#byMinute.set(minute, (this.#byMinute.get(minute) ?? 0n) + change)
  }

  in(timeZone: string): bigint {
    let sum = 0n
    for (const [minute, change] of this.#byMinute) if (dayOf(minute * MINUTE, timeZone) <= this.day) sum += change
    return sum
  }
}
