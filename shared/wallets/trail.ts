/**
 * The `seq` of a hold's latest entry and of a few earlier ones, after the hold's version that they are true of.
 * Each entry has a copy, so together they are a skip list: any of n entries is log n steps from the hold.
 */
export type Trail = readonly [version: number, ...seqs: number[]]

/** The version with its lowest bit cleared. The entries between the two are reached through the later one. */
export const skipFrom = (version: number): number => version & (version - 1)

/** The versions whose seqs a trail has, oldest first: as in a Fenwick tree, those that cover all before it, and its own. */
function versionsIn(version: number): number[] {
  const versions = [version]
  for (let earlier = version - 1; earlier > 0; earlier = skipFrom(earlier)) versions.unshift(earlier)
  return versions
}

/** Each seq that a hold knows, by version. Nothing if a release that kept no trail has changed the hold. */
export function seqsOf({ version, trail }: { version: number; trail?: Trail }): Map<number, number> | undefined {
  if (version === 0) return new Map()
  if (trail?.[0] !== version) return undefined
  return new Map(versionsIn(version).map((each, at) => [each, trail[at + 1] as number]))
}

/** The trail of a hold's next version, whose entry has this `seq`. */
export function trailAfter(hold: { version: number; trail?: Trail }, seq: number): Trail | undefined {
  const known = seqsOf(hold)
  const version = hold.version + 1
  return known && [version, ...versionsIn(version).map((each) => known.get(each) ?? seq)]
}
