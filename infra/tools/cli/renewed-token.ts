import { asCliError } from './errors.js'
import type { Target, TargetFlags } from './target.js'

const RENEW_BEFORE_MS = 60_000

export interface RenewedToken {
  (): Promise<string>
  /** Makes the next call get a new one. */
  forget(): void
}

/** Gives the user's own token, or else one with just these scopes, renewed before it expires. */
export function renewedToken(
  target: Target,
  flags: Pick<TargetFlags, 'token'>,
  scopes: readonly string[],
): RenewedToken {
  let issued: { token: Promise<string>; renewAt: number } | undefined
  const issue = async () => {
    const { issueToken } = await import('./issue-token.js')
    const { token, expiresAt = Number.POSITIVE_INFINITY } = await issueToken(target, { scopes })
    if (issued) issued.renewAt = expiresAt - RENEW_BEFORE_MS
    return token
  }
  const forget = () => {
    issued = undefined
  }
  const current = async () => {
    if (flags.token) return flags.token.trim().replace(/^Bearer +/i, '')
    if (!issued || Date.now() >= issued.renewAt) issued = { token: issue(), renewAt: Number.POSITIVE_INFINITY }
    return issued.token.catch((error) => {
      forget()
      throw asCliError(error)
    })
  }
  return Object.assign(current, { forget })
}
