import type { Chance } from './chance.js'

/** Each fault, with the highest rate that a seed may give it. */
const WORST = {
  'transaction conflict': 0.1,
  throttle: 0.06,
  'unprocessed keys': 0.2,
  'empty page': 0.2,
  'slow call': 0.08,
  'read lost': 0.02,
  'write lost': 0.04,
  'write applied, reply lost': 0.1,
  'write lands late': 0.05,
  'handler killed': 0.015,
  'transaction slow to show': 0.4,
  'index lag': 0.6,
  'replica lag': 0.5,
  'clock skew': 1,
  'PutEvents entry refused': 0.2,
  'PutEvents reply lost': 0.1,
  'stream batch repeated': 0.2,
  'event doubled': 0.3,
  'event reordered': 0.5,
  'event late': 0.15,
  'event dropped': 0.3,
  'event forged': 0.05,
  'sweeper stopped': 0.4,
  outage: 0.06,
}

export type Fault = keyof typeof WORST
export type Counts = Record<string, number>

export const FAULTS = Object.keys(WORST) as Fault[]

/** A fault that is always on can hide another, so each seed leaves some out. */
export const ratesFor = (chance: Chance): Partial<Record<Fault, number>> =>
  Object.fromEntries(FAULTS.map((fault) => [fault, chance.odds(0.7) ? WORST[fault] * chance.spread(0.15, 1) : 0]))

/** Decides when a fault strikes, and counts all that happens. */
export class Weather {
  readonly counts: Counts = {}
  isCalm = false

  constructor(
    readonly chance: Chance,
    readonly rates: Partial<Record<Fault, number>>,
  ) {}

  strikes(fault: Fault): boolean {
    const strikes = !this.isCalm && this.chance.odds(this.rates[fault] ?? 0)
    if (strikes) this.count(fault)
    return strikes
  }

  count(name: string, more = 1): void {
    this.counts[name] = (this.counts[name] ?? 0) + more
  }
}
