import { PROBLEMS } from '../../shared/contract/problems.js'
import type { Json } from '../../shared/contract/replies.js'
import { type Refusal, refuse } from '../../shared/wallets/refusal.js'

// What `earmark/self` sees: none of the shop's notes, staff or accounts.

const SHOP_ONLY = { actor: undefined, reason: undefined, metadata: undefined, reference: undefined }

const hold = (all: Json<'Hold'>): Json<'Hold'> => ({ ...all, ...SHOP_ONLY, payees: undefined })

const OWNER_VIEW = {
  hold,
  entry: (all: Json<'Entry'>): Json<'Entry'> => ({
    ...all,
    ...SHOP_ONLY,
    key: undefined,
    legs: undefined,
    payees: undefined,
    hold: all.hold && hold(all.hold),
  }),
  order: (all: Json<'Order'>): Json<'Order'> => ({ ...all, ...SHOP_ONLY, updatedBy: undefined }),
  change: (all: Json<'OrderChange'>): Json<'OrderChange'> => ({ ...all, ...SHOP_ONLY }),
}

const same = <T>(all: T) => all

export type View = typeof OWNER_VIEW

export const viewFor = (seesAll: boolean): View =>
  seesAll ? { hold: same, entry: same, order: same, change: same } : OWNER_VIEW

/** An approval's refusal, for a customer. It has numbers only if they are of a wallet that the customer may read. */
export function ownersRefusal(refusal: Refusal, mayReadWallet: boolean): Refusal {
  const { refused, ledger, wallet } = refusal
  if (mayReadWallet) return { ...refusal, hold: undefined }
  return refuse(refused, { ledger, wallet, detail: `${PROBLEMS[refused][1]}: ${ledger}/${wallet}.` })
}
