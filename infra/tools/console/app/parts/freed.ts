import type { Entry } from '../../../../../shared/client/index.js'

/**
 * What a final capture freed, which has no entry of its own. A capture that frees anything has no overage, and any
 * after it is all overage: it shows the same `released`, but freed nothing.
 */
export const freedBy = ({ type, hold }: Pick<Entry, 'type' | 'hold'>): bigint =>
  type === 'hold.captured' && hold?.status === 'captured' && hold.overage === 0n ? hold.released : 0n
