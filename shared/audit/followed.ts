import { fingerprint } from '../store/format/fingerprint.js'
import type { Hold, HoldStatus } from '../wallets/hold.js'
import type { Trail } from '../wallets/trail.js'
import type { HoldState } from './entry-rules.js'

/** A hold as its latest entry left it, less its notes, which can be large. */
export interface Followed extends HoldState {
  readonly ref: string
  readonly expiresAt: number | undefined
  readonly seq: number
  readonly fingerprint: string
  readonly trail?: Trail
}

type Packed = [HoldStatus, string, string, string, string, string, string, string, string, string, ...trail: string[]]

/** Keeps each hold as one short string, far smaller than an object, since a wallet can have very many open. */
export class FollowedHolds {
  readonly #packed = new Map<string, string>()
  /** What few holds have. */
  readonly #lists = new Map<string, Pick<Hold, 'payees' | 'expiring' | 'taken'>>()

  set(hold: Hold, seq: number): void {
    const { status, amount, captured, released, overage, refunded, version, expiresAt } = hold
    const fields = [status, amount, captured, released, overage, refunded, version, expiresAt, seq, fingerprint(hold)]
    this.#packed.set(hold.ref, [...fields, ...(hold.trail ?? [])].join())
    const { payees, expiring, taken } = hold
    if (payees || expiring || taken) this.#lists.set(hold.ref, { payees, expiring, taken })
    else this.#lists.delete(hold.ref)
  }

  get(ref: string): Followed | undefined {
    const fields = this.#packed.get(ref)?.split(',') as Packed | undefined
    if (!fields) return undefined
    const [status, amount, captured, released, overage, refunded, version, expiresAt, seq, fingerprint, ...trail] =
      fields
    return {
      ref,
      status,
      amount: BigInt(amount),
      captured: BigInt(captured),
      released: BigInt(released),
      overage: BigInt(overage),
      refunded: BigInt(refunded),
      version: Number(version),
      expiresAt: expiresAt === '' ? undefined : Number(expiresAt),
      seq: Number(seq),
      fingerprint,
      trail: trail.length > 0 ? (trail.map(Number) as [number]) : undefined,
      ...this.#lists.get(ref),
    }
  }

  delete(ref: string): void {
    this.#packed.delete(ref)
    this.#lists.delete(ref)
  }

  *values(): Generator<Followed> {
    for (const ref of this.#packed.keys()) yield this.get(ref) as Followed
  }
}
