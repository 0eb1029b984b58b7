import { type Lots, NEVER } from '../../wallets/expiring/lots.js'
import type { Hold } from '../../wallets/hold.js'
import type { Paid } from '../../wallets/payees/party.js'
import type { Expiring, Wallet, WalletId } from '../../wallets/wallet.js'
import { packBudgets, unpackBudgets } from './budget-items.js'
import { compress, decompress, hasManyLots } from './many-lots.js'

// A wallet's and a hold's state as JSON. Zeros are left out, since a write is billed by the kilobyte.

const text = (amount: bigint) => (amount === 0n ? undefined : `${amount}`)
const amountOf = (stored: string | undefined) => BigInt(stored ?? 0)

/** As `{ ...packed, ...fields }`, which V8 takes several times as long over, and reports read every entry. */
export const unpackedOver = <Packed extends object, Fields extends object>(packed: Packed, fields: Fields) =>
  Object.assign({}, packed, fields) as Omit<Packed, keyof Fields> & Fields

/** Funds that last have no deadline. */
export type PackedLots = readonly (readonly [amount: string, deadline?: number])[]

export const packLots = (lots: Lots): PackedLots =>
  lots.map(({ amount, expiresAt }) => (expiresAt === NEVER ? [`${amount}`] : [`${amount}`, expiresAt]))

export const unpackLots = (packed: PackedLots): Lots =>
  packed.map(([amount, expiresAt = NEVER]) => ({ expiresAt, amount: BigInt(amount) }))

const packExpiring = ({ available, held, everHeld }: Expiring) => ({
  available: packLots(available),
  held: text(held),
  everHeld,
})

const unpackExpiring = ({ available, held, everHeld }: ReturnType<typeof packExpiring>): Expiring => ({
  available: unpackLots(available),
  held: amountOf(held),
  everHeld,
})

export const packWallet = (wallet: Wallet) => ({
  balance: text(wallet.balance),
  held: text(wallet.held),
  owed: text(wallet.owed),
  creditLimit: text(wallet.creditLimit),
  expiring: wallet.expiring && (hasManyLots(wallet) ? compress : packExpiring)(wallet.expiring),
  alertBelow: wallet.alertBelow?.map(String),
  frozen: wallet.frozen || undefined,
  attributes: wallet.attributes,
  holdSeq: wallet.holdSeq,
  journalSeq: wallet.journalSeq,
  at: wallet.at,
})

export type PackedWallet = ReturnType<typeof packWallet>

export const unpackWallet = ({ ledger, id }: WalletId, version: number, packed: PackedWallet): Wallet => ({
  ledger,
  id,
  balance: amountOf(packed.balance),
  held: amountOf(packed.held),
  owed: amountOf(packed.owed),
  creditLimit: amountOf(packed.creditLimit),
  expiring:
    typeof packed.expiring === 'string'
      ? decompress(packed.expiring)
      : packed.expiring && unpackExpiring(packed.expiring),
  alertBelow: packed.alertBelow?.map(BigInt),
  frozen: packed.frozen ?? false,
  attributes: packed.attributes,
  version,
  holdSeq: packed.holdSeq,
  journalSeq: packed.journalSeq,
  at: packed.at,
})

export const packPaid = (payee: Paid) => ({ ...payee, paid: text(payee.paid), refunded: text(payee.refunded) })

export const unpackPaid = (payee: Partial<ReturnType<typeof packPaid>>): Paid => ({
  ...payee,
  paid: amountOf(payee.paid),
  refunded: amountOf(payee.refunded),
})

export const packHold = (hold: Hold) => ({
  ...hold,
  amount: text(hold.amount),
  captured: text(hold.captured),
  released: text(hold.released),
  overage: text(hold.overage),
  refunded: text(hold.refunded),
  budgets: hold.budgets && packBudgets(hold.budgets),
  expiring: hold.expiring && packLots(hold.expiring),
  taken: hold.taken && packLots(hold.taken),
  payees: hold.payees?.map(packPaid),
})

export type PackedHold = ReturnType<typeof packHold>

export const unpackHold = (packed: PackedHold): Hold =>
  unpackedOver(packed, {
    amount: amountOf(packed.amount),
    captured: amountOf(packed.captured),
    released: amountOf(packed.released),
    overage: amountOf(packed.overage),
    refunded: amountOf(packed.refunded),
    budgets: packed.budgets && unpackBudgets(packed.budgets),
    expiring: packed.expiring && unpackLots(packed.expiring),
    taken: packed.taken && unpackLots(packed.taken),
    payees: packed.payees?.map(unpackPaid),
  })
