import { type Agent, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http'
import { text as readText } from 'node:stream/consumers'

// biome-ignore lint/suspicious/noExplicitAny: replies are checked by the assertions made on them
export type Json = any

export interface Reply {
  readonly status: number
  readonly headers: IncomingHttpHeaders
  readonly text: string
  readonly body: Json
}

export interface Sending {
  /** A string or bytes are sent as they are, and anything else as JSON. */
  readonly body?: unknown
  readonly headers?: Readonly<Record<string, string>>
}

/** Unlike `fetch`, this sends the path and the headers exactly as given. */
export async function send(agent: Agent, url: string, method: string, path: string, sending: Sending): Promise<Reply> {
  const { body, headers } = sending
  const payload = typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body)
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, { agent, method, path, headers }, resolve).on('error', reject).end(payload),
  )
  const text = await readText(response)
  return {
    status: response.statusCode ?? 0,
    headers: response.headers,
    text,
    body: text ? JSON.parse(text) : undefined,
  }
}
