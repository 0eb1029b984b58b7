import type { Entry } from '../../wallets/entry.js'

/**
 * A wallet's latest runs of entries whose booking days never go back, so that they can be searched by day: the last
 * entry's day, and the first `seq` of each run. Nothing is known of the order before the first. A release that keeps
 * none drops them, and they start again.
 */
export type DayRuns = readonly [lastDay: string, ...starts: number[]]

/** They share the wallet's kilobyte with its open holds. */
const MOST_RUNS = 8

export const startsOf = (runs: DayRuns | undefined): number[] => (runs?.slice(1) ?? []) as number[]

export function runsAfter(runs: DayRuns | undefined, { bookedOn, wallet }: Entry): DayRuns {
  const starts = startsOf(runs)
  if (!runs || bookedOn < runs[0]) starts.push(wallet.version)
  return [bookedOn, ...starts.slice(-MOST_RUNS)]
}
