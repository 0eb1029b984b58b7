import { jwtVerify, SignJWT } from 'jose'
import type { AuthConfig } from '../../shared/contract/config.js'

const ISSUER = 'earmark-local'

/** Stands in for the token issuer and the gateway's authorizer. Its tokens never expire, whatever the clock says. */
export class Tokens {
  readonly #key: Promise<CryptoKey>

  constructor(
    secret: Uint8Array,
    private readonly auth: AuthConfig | undefined,
  ) {
    this.#key = crypto.subtle.importKey('raw', new Uint8Array(secret), { name: 'HMAC', hash: 'SHA-256' }, false, [
      'sign',
      'verify',
    ])
  }

  async issue(sub: string, scopes: readonly string[], claims?: Readonly<Record<string, string>>): Promise<string> {
    const { scopeClaim = 'scope', ownerClaim = 'sub' } = this.auth ?? {}
    return new SignJWT({ sub, [ownerClaim]: sub, [scopeClaim]: scopes.join(' '), ...claims, iss: ISSUER })
      .setProtectedHeader({ alg: 'HS256' })
      .sign(await this.#key)
  }

  /** Gives the claims of a valid `Authorization` header. */
  async verify(header = ''): Promise<Record<string, unknown> | undefined> {
    const token = header.replace(/^Bearer +/i, '')
    const verified = await jwtVerify(token, await this.#key, { issuer: ISSUER, algorithms: ['HS256'] }).catch(() => {})
    return verified?.payload
  }
}
