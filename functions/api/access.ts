import type { Config } from '../../shared/contract/config.js'
import { type Ledgers, own } from '../../shared/contract/ledgers.js'
import { clip } from '../../shared/contract/parse.js'
import { type Right, SCOPE_PREFIX, SCOPES } from '../../shared/contract/scopes.js'
import type { Op } from '../../shared/wallets/command.js'
import { type Refusal, refuse } from '../../shared/wallets/refusal.js'
import type { WalletId } from '../../shared/wallets/wallet.js'

export type Claims = Readonly<Record<string, unknown>>

const SCOPE = new RegExp(`^${SCOPE_PREFIX}/([a-z]+)(?::(.+))?$`)

/** The gateway gives every claim as a string, and a list as `[a b]`. */
const wordsOf = (claim: unknown): string[] =>
  Array.isArray(claim)
    ? claim.map(String)
    : String(claim ?? '')
        .replace(/^\[(.*)\]$/, '$1')
        .split(' ')

const textOf = (claim: unknown) => (typeof claim === 'string' && claim !== '' ? claim : undefined)

export function rightFor(op: Op): Right {
  if (op === 'update') return 'admin'
  return op === 'credit' ? 'credit' : 'write'
}

export function forbidden(right: Right, ledger?: string): Refusal {
  const scope = `${SCOPE_PREFIX}/${right}`
  return refuse('FORBIDDEN', {
    detail: `This needs the scope ${scope}${ledger ? ` or ${scope}:${clip(ledger)}` : ''}.`,
  })
}

/** What a verified token may do. Whatever it isn't granted is denied. */
export class Caller {
  /** Empty when the token has no `sub`, in which case it may do nothing. */
  readonly actor: string
  readonly #owner: string | undefined
  readonly #grants: { rights: readonly Right[]; ledger?: string }[] = []
  readonly #ledgers: Ledgers

  constructor(claims: Claims, { auth, ledgers }: Pick<Config, 'auth' | 'ledgers'>) {
    this.actor = textOf(claims.sub) ?? ''
    this.#owner = textOf(claims[auth?.ownerClaim ?? 'sub'])
    this.#ledgers = ledgers
    for (const scope of this.actor ? wordsOf(claims[auth?.scopeClaim ?? 'scope']) : []) {
      const [, name = '', ledger] = SCOPE.exec(scope) ?? []
      const rights = own(SCOPES, name)?.grants
      if (rights) this.#grants.push({ rights, ledger })
    }
  }

  may(right: Right, ledger: string): boolean {
    return this.#grants.some((grant) => grant.rights.includes(right) && (grant.ledger ?? ledger) === ledger)
  }

  mayInAll(right: Right, ledgers: readonly string[]): boolean {
    return ledgers.every((ledger) => this.may(right, ledger))
  }

  /** In at least one ledger. */
  mayAnywhere(...rights: Right[]): boolean {
    return this.#grants.some((grant) => rights.some((right) => grant.rights.includes(right)))
  }

  lacks(right: Right, ledger: string): Refusal | undefined {
    return this.may(right, ledger) ? undefined : forbidden(right, ledger)
  }

  is(customer: string): boolean {
    return customer === this.#owner && this.mayAnywhere('self')
  }

  hasOwnWalletIn(ledger: string): boolean {
    return this.may('self', ledger) && own(this.#ledgers, ledger)?.ownerMayRead === true
  }

  mayRead({ ledger, id }: WalletId): boolean {
    return this.may('read', ledger) || (this.is(id) && this.hasOwnWalletIn(ledger))
  }
}
