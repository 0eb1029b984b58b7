import { blanksOf, type Ledgers, own } from '../../contract/ledgers.js'
import { HOLD_STATUSES, type Hold } from '../../wallets/hold.js'
import { accountOf, type Leg, signed } from '../../wallets/legs.js'
import type { Party } from '../../wallets/payees/party.js'
import { blank, type Wallet, type WalletId } from '../../wallets/wallet.js'
import { type PackedCounted, packBudgets, packCounted, unpackBudgets, unpackCounted } from './budget-items.js'
import type { Crowd } from './crowd.js'
import { type DayIndex, type PackedIndex, packIndex, unpackIndex } from './day-runs.js'
import type { StoredEntry } from './digest.js'
import { type Codec, type Encoding, seal, unitOf, unseal, versionOf, wrongUnit } from './envelope.js'
import { due, type Item, type Key, listed, referenced, walletOf } from './keys.js'
import { areMany, hasManyLots } from './many-lots.js'
import { NO_OPEN_HOLDS, type OpenHolds } from './open-holds.js'
import {
  type PackedHold,
  type PackedWallet,
  packHold,
  packWallet,
  unpackedOver,
  unpackHold,
  unpackWallet,
} from './packed.js'

// The items that belong to one wallet, and are in its ledger's unit.

const envelope = (key: Key, { commit, ledgers }: Encoding) => ({ commit, unit: unitOf(ledgers, walletOf(key).ledger) })

/** A changed unit or exponent would silently revalue stored money. Readers with no configuration pass no `ledgers`. */
function decodeIn<Packed, T>(item: Item, ledgers: Ledgers | undefined, unpack: (data: Packed, id: WalletId) => T): T {
  const id = walletOf(item)
  const value = unseal(item, (data: Packed) => unpack(data, id))
  const configured = ledgers && unitOf(ledgers, id.ledger)
  if (ledgers && item.unit !== configured) throw wrongUnit(item.pk, item.unit, configured)
  return value
}

export interface StoredWallet extends DayIndex {
  readonly wallet: Wallet
  readonly open: OpenHolds
  /** The first `seq` of its latest commit, whose other items may not be visible yet. */
  readonly latestFrom: number
  readonly crowd?: Crowd
}

export function blankWallet(id: WalletId, ledgers: Ledgers): StoredWallet {
  const ledger = own(ledgers, id.ledger)
  return { wallet: blank(id, ledger && blanksOf(ledger)), open: NO_OPEN_HOLDS, latestFrom: 1 }
}

type WalletData = PackedWallet & OpenHolds & PackedIndex & Pick<StoredWallet, 'latestFrom' | 'crowd'>

export const WALLET: Codec<StoredWallet> = {
  isLarge: ({ wallet, open }) => hasManyLots(wallet) || open.inline.some(([, , , lots]) => areMany(lots)),

  encode: (key, { wallet, open, latestFrom, crowd, runs, late }, encoding) =>
    seal(
      key,
      {
        ...envelope(key, encoding),
        version: wallet.version,
        ...listed(key),
        ...due(key, wallet.expiring?.available[0]?.expiresAt),
      },
      { ...packWallet(wallet), latestFrom, ...open, crowd, ...packIndex({ runs, late }) },
    ),

  decode: (item, ledgers) =>
    decodeIn(item, ledgers, (data: WalletData, id) => {
      // An attribute declared since the last write reads as its blank, which is why none needs a backfill.
      const attributes = { ...(ledgers && blankWallet(id, ledgers).wallet.attributes), ...data.attributes }
      const wallet = unpackWallet(id, versionOf(item), { ...data, attributes })
      const { inline, spilled, latestFrom, crowd } = data
      return { wallet, open: { inline: [...inline], spilled }, latestFrom, crowd, ...unpackIndex(data) }
    }),
}

export const HOLD: Codec<Hold> = {
  isLarge: (hold) => hasManyLots(undefined, hold),

  encode(key, hold, encoding) {
    const deadline = hold.status === 'active' ? hold.expiresAt : undefined
    return seal(key, { ...envelope(key, encoding), version: hold.version, ...due(key, deadline) }, packHold(hold))
  },

  decode: (item, ledgers) =>
    decodeIn(item, ledgers, (data: PackedHold) => {
      // Without these it would pass for a closed hold, and its funds would stay held in silence.
      if (!HOLD_STATUSES.includes(data.status) || typeof data.ref !== 'string') throw new Error('It is no hold')
      return unpackHold(data)
    }),
}

/** Stands for the entry's own wallet in its stored legs. No account can have this name. */
const OWN_ACCOUNT = '.'

type PackedEntry = Omit<
  StoredEntry,
  'amount' | 'wallet' | 'hold' | 'legs' | 'payees' | 'budgets' | 'counted' | 'fellBelow'
> & {
  payees?: (Party & { amount: string })[]
  amount: string
  wallet: PackedWallet
  hold?: PackedHold
  /** Left out if they are its hold's. */
  budgets?: readonly string[]
  counted?: PackedCounted
  fellBelow?: readonly string[]
  /** Credits are positive and debits negative. */
  legs?: [account: string, amount: string][]
}

export const ENTRY: Codec<StoredEntry> = {
  isLarge: ({ wallet, hold }) => hasManyLots(wallet, hold),

  encode(key, { amount, wallet, hold, legs, payees, budgets, counted, ...rest }, encoding) {
    const data: PackedEntry = {
      ...rest,
      amount: `${amount}`,
      payees: payees?.map((share) => ({ ...share, amount: `${share.amount}` })),
      wallet: packWallet(wallet),
      hold: hold && packHold(hold),
      budgets: budgets && !hold ? packBudgets(budgets) : undefined,
      counted: counted && packCounted(counted),
      fellBelow: rest.fellBelow?.map(String),
      legs: legs?.map((leg) => [leg.account === accountOf(wallet) ? OWN_ACCOUNT : leg.account, `${signed(leg)}`]),
    }
    return seal(key, { ...envelope(key, encoding), ...referenced(key, rest.reference, wallet.at) }, data)
  },

  decode: (item, ledgers) =>
    decodeIn(item, ledgers, (data: PackedEntry, id) => {
      const { amount, wallet, hold, legs, payees, budgets = hold?.budgets, counted, fellBelow } = data
      const unpackLeg = ([account, change]: [string, string]): Leg => ({
        account: account === OWN_ACCOUNT ? accountOf(id) : account,
        side: change.startsWith('-') ? 'debit' : 'credit',
        amount: BigInt(change.replace('-', '')),
      })
      return unpackedOver(data, {
        amount: BigInt(amount),
        payees: payees?.map((share) => ({ ...share, amount: BigInt(share.amount) })),
        wallet: unpackWallet(id, Number(item.sk), wallet),
        hold: hold && unpackHold(hold),
        budgets: budgets && unpackBudgets(budgets),
        counted: counted && unpackCounted(counted),
        fellBelow: fellBelow?.map(BigInt),
        legs: legs?.map(unpackLeg),
      })
    }),
}

/** What an idempotency key remembers: its entry, and whatever of the reply that entry doesn't hold. */
export interface Receipt {
  readonly fingerprint: string
  /** That of its entry in the key's own wallet. With none there, the reply's entry is the first of `others`. */
  readonly seq?: number
  readonly wallet?: Wallet
  readonly hold?: Hold
  readonly heldIncludesLapsed?: true
  /** The entries that the command wrote in other wallets. */
  readonly others?: readonly (readonly [id: string, ...seqs: number[]])[]
  /** The time of a command that wrote no entry. Releases before 0.3.0 didn't keep it. */
  readonly at?: number
}

type PackedReceipt = Omit<Receipt, 'wallet' | 'hold'> & {
  wallet?: PackedWallet & { version: number }
  hold?: PackedHold
}

export const RECEIPT: Codec<Receipt> = {
  isLarge: ({ wallet, hold }) => hasManyLots(wallet, hold),

  encode(key, { wallet, hold, ...rest }, encoding) {
    const states = {
      wallet: wallet && { ...packWallet(wallet), version: wallet.version },
      hold: hold && packHold(hold),
    }
    return seal(key, envelope(key, encoding), {
      ...rest,
      ...states,
    } satisfies PackedReceipt)
  },

  decode: (item, ledgers) =>
    decodeIn(item, ledgers, ({ wallet, hold, ...rest }: PackedReceipt, id) => ({
      ...rest,
      wallet: wallet && unpackWallet(id, wallet.version, wallet),
      hold: hold && unpackHold(hold),
    })),
}
