import pLimit from 'p-limit'
import { type CallOptions, type Entry, toJson, type WalletClient } from '../../../../../shared/client/index.js'

/** A history up to this long is charted whole, from one request. */
const WHOLE = 200
const MOST_POINTS = 48

/** The first entry, the last, and evenly spaced ones between, which stay the same as the history grows. */
export function sampleSeqs(version: number): number[] {
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(version / MOST_POINTS)))
  const between = Array.from({ length: Math.floor(version / stride) }, (_, at) => (at + 1) * stride)
  return [...new Set([1, ...between, version])]
}

/** Gives a function from a wallet's version to the entries to chart, at a cost that has a bound. */
export function sampler(api: WalletClient): (version: number, options?: CallOptions) => Promise<Entry[]> {
  // Fewer than a browser's six connections, so that the rest of the page doesn't queue behind the chart.
  const limit = pLimit(4)
  let last: Entry[] = []
  return async (version, options) => {
    if (version <= WHOLE) return api.entries({ limit: WHOLE }, options).toArray(version)

    const read = async (seq: number) => (await api.entries({ after: seq - 1, limit: 1 }, options).page()).data
    // An entry never changes, but a runtime in memory starts another history when it restarts.
    const newest = last.at(-1)
    const known = newest && toJson(await read(newest.seq)) === toJson([newest]) ? last : []
    const entryAt = async (seq: number) => known.find((entry) => entry.seq === seq) ?? read(seq)
    last = (await limit.map(sampleSeqs(version), entryAt)).flat()
    return last
  }
}
