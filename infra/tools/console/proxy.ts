import { type Access, authorize } from '../../../shared/client/auth.js'
import { gatewayError, type HttpReply, type Responder, type Server, serve } from '../local/http.js'
import { consolePages, SAFETY_HEADERS } from './serve.js'
import { linkWith, newSecret, requireSecret } from './sign-in.js'

export interface Upstream extends Access {
  /** Without `/v1` or a trailing slash. */
  readonly apiUrl: string
  /** Makes `token` get a new one. Absent where that would not cure a 401. */
  readonly forgetToken?: () => void
}

/** Longer than the gateway's own limit. */
const TIMEOUT_MS = 35_000

async function forward(target: string, upstream: Upstream): Promise<HttpReply> {
  const { url, headers } = await authorize(upstream, { method: 'GET', base: upstream.apiUrl, target, headers: {} })
  const { origin } = new URL(url)
  let response: Response
  try {
    response = await fetch(url, { headers, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) })
  } catch (error) {
    // Not its message, which quotes a header that is malformed.
    const { name, cause } = error as Error & { cause?: { code?: string } }
    return gatewayError(502, `${origin} can't be reached (${cause?.code ?? name}).`)
  }
  const body = await response.text()
  if (response.status >= 300 && response.status < 400) {
    return gatewayError(502, `${origin} answered with a redirect, which the console doesn't follow.`)
  }
  // Always as JSON, so that nothing from upstream can run as a page of this origin.
  return { statusCode: response.status, headers: { 'content-type': 'application/json' }, body }
}

async function forwardRenewing(target: string, upstream: Upstream): Promise<HttpReply> {
  const reply = await forward(target, upstream)
  if (reply.statusCode !== 401 || !upstream.forgetToken) return reply
  upstream.forgetToken()
  return forward(target, upstream)
}

/** Passes GET /v1/... to a stack with the operator's token or signature, which the browser never has. No other header passes. */
function readOnlyProxy(upstream: Upstream): Responder {
  const root = new URL(`${upstream.apiUrl}/v1/`).href

  return async ({ method, path, query, headers }) => {
    if (!path.startsWith('/v1/')) return undefined
    if (method !== 'GET') return gatewayError(405, 'This console only reads.')
    // An image or a script tag on another site sends no Origin.
    if (!['same-origin', 'none', undefined].includes(headers['sec-fetch-site'])) {
      return gatewayError(403, 'Only the console may read through this server.')
    }
    // Judged after parsing, which is what resolves `..`, `%2e%2e` and backslashes.
    const url = new URL(upstream.apiUrl + path + (query && `?${query}`))
    if (!url.href.startsWith(root)) return gatewayError(404, 'Not Found')

    // The gateway may decode a path and then resolve it, and an operator's role may well have more than `read`.
    if (/%(25|2f|5c|2e|0)/i.test(url.pathname)) return gatewayError(404, 'Not Found')

    const reply = await forwardRenewing(`/v1/${url.href.slice(root.length)}`, upstream).catch((error) =>
      gatewayError(502, error.message),
    )
    return { ...reply, headers: { ...reply.headers, ...SAFETY_HEADERS } }
  }
}

/** The read-only console on 127.0.0.1, in front of a stack, for browsers that have followed `link`. */
export async function serveConsole(upstream: Upstream, port: number): Promise<Server & { link: string }> {
  const secret = newSecret()
  const server = await serve({
    port,
    responders: [requireSecret(secret), readOnlyProxy(upstream), consolePages({ stack: upstream.apiUrl })],
    report: (error) => console.error(error),
  })
  return { ...server, link: linkWith(secret, server.url) }
}
