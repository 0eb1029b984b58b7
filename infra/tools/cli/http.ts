import type { IncomingMessage } from 'node:http'
import { json } from 'node:stream/consumers'
import { CliError, EXIT } from './errors.js'
import type { Target } from './target.js'

const TIMEOUT_MS = 30_000

interface Post {
  readonly body: string
  readonly headers?: Readonly<Record<string, string>>
}

/** Node takes longer to load `fetch` than a report takes to add up. Nor does this follow a redirect with a secret. */
async function send(url: URL, post: Post | undefined): Promise<IncomingMessage> {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'))
  const headers = { 'user-agent': 'earmark', ...post?.headers }
  const options = { method: post ? 'POST' : 'GET', headers, signal: AbortSignal.timeout(TIMEOUT_MS) }
  return new Promise((resolve, reject) => request(url, options, resolve).on('error', reject).end(post?.body))
}

/** Gives the status, and the body if it is JSON. */
export async function fetchJson(address: string, post: Post | undefined, ifUnreachable: string) {
  const url = new URL(address)
  const response = await send(url, post).catch((error) => {
    const cause = error.cause?.message ?? error.code ?? error.message
    throw new CliError(`Nothing answers at ${url.origin} (${cause}). ${ifUnreachable}`, EXIT.failed)
  })
  const body = (await json(response).catch(() => undefined)) as Record<string, unknown> | undefined
  return { status: response.statusCode ?? 0, body }
}

/** Calls one of a local runtime's `/_local` routes: a POST if there is a body. */
export async function callLocal<T>({ apiUrl }: Target, route: string, sent?: object): Promise<T> {
  const advice = 'Run "earmark start", or pass --url for another runtime or --outputs for a deployed stack.'
  const { status, body } = await fetchJson(`${apiUrl}/_local/${route}`, sent && { body: JSON.stringify(sent) }, advice)
  if (status === 200 && body) return body as T
  if (typeof body?.detail === 'string') throw new CliError(body.detail, status < 500 ? EXIT.usage : EXIT.failed)
  throw new CliError(`${apiUrl} is not an Earmark runtime (HTTP ${status}). ${advice}`, EXIT.usage)
}
