import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'
import { gatewayError, type Responder } from '../local/http.js'
import { SAFETY_HEADERS } from './serve.js'
import { SECRET_FRAGMENT, SETTINGS_PATH } from './settings.js'

export const newSecret = (): string => randomBytes(32).toString('base64url')

/** A browser sends no fragment to any server, in a request or in a Referer. */
export const linkWith = (secret: string, origin: string): string => `${origin}/console${SECRET_FRAGMENT}${secret}`

/** Digests have one length, which `timingSafeEqual` needs. */
const digest = (text: string) => createHash('sha256').update(text).digest()

/** These are the same for every stack, and are what takes the secret from the link. */
const isAppFile = (path: string) => (path === '/' || /^\/console(\/|$)/.test(path)) && path !== SETTINGS_PATH

/**
 * Refuses a request that lacks the secret. It comes in a header and not in a cookie, because a browser gives the
 * cookies of 127.0.0.1 to every port, and so to any other user's server that the operator happens to visit.
 */
export function requireSecret(secret: string): Responder {
  const expected = digest(`Bearer ${secret}`)
  return async ({ path, headers }) => {
    if (isAppFile(path) || timingSafeEqual(digest(headers.authorization ?? ''), expected)) return undefined
    // Not 401, which the page would take for the stack's own answer about the operator's token.
    const reply = gatewayError(
      403,
      'Open the link that "earmark console" printed. It has a new one each time it starts.',
    )
    return { ...reply, headers: { ...reply.headers, ...SAFETY_HEADERS } }
  }
}
