import { type Wallet, type WalletId, walletName } from '../../wallets/wallet.js'
import { type Codec, seal, unseal } from './envelope.js'
import type { Key } from './keys.js'

/** The mark that a shared commit leaves on its wallet, which sends the next callers straight to the queue. */
export interface Crowd {
  readonly at: number
  /** The time in the position that the commit's page ends at. A new ticket must come after it. */
  readonly through: number
  /** How many more small pages it outlasts. */
  readonly credit: number
}

/** A few commits' time. */
const LASTS_MS = 400

export const isFresh = (crowd: Pick<Crowd, 'at'> | undefined, now: number): boolean =>
  crowd !== undefined && now - crowd.at < LASTS_MS

/** Fewer callers than this are better off racing. */
export const CROWD = 4

const LEAST_CREDIT = 3
const MOST_CREDIT = 10

/**
 * The mark after a page, for which this many callers were waiting or racing. A crowd arrives in bursts, so one small page
 * doesn't end it, and the longer it has lasted the likelier it is that a few are only a lull.
 */
export function crowdAfter(before: Crowd | undefined, waiting: number, at: number, through: number): Crowd | undefined {
  const had = before?.credit ?? 0
  const credit = waiting >= CROWD ? Math.min(Math.max(had + 1, LEAST_CREDIT), MOST_CREDIT) : had - 1
  return credit > 0 ? { at, through, credit } : undefined
}

/**
 * Calls everyone to the queue, when its leader can't win a commit to leave the mark. It is an item of its own, so that
 * writing it takes no race.
 */
export interface Summons {
  readonly at: number
  /** The wallet's. */
  readonly version: number
}

export const summonsKey = (wallet: WalletId): Key => ({ pk: `summons#${walletName(wallet)}`, sk: '-' })

export const SUMMONS: Codec<Summons> = {
  encode: (key, summons, { commit }) => ({
    ...seal(key, { commit }, summons),
    expires: Math.floor(summons.at / 1000) + 86_400,
  }),
  decode: (item) => unseal<Summons>(item),
}

/** About as many as a full commit writes. They end a summons under a clock that stands still. */
const LASTS_ENTRIES = 50

export const isInForce = (summons: Summons | undefined, wallet: Wallet, now: number): boolean =>
  summons !== undefined && isFresh(summons, now) && wallet.version < summons.version + LASTS_ENTRIES
