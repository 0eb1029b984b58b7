import { randomUUID } from 'node:crypto'
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { httpReply } from '../../../functions/api/handler.js'
import { problem, Refused, type Reply } from '../../../functions/api/reply.js'
import { tooLarge } from '../../../functions/api/request.js'
import { refuse } from '../../../shared/wallets/refusal.js'
import { StartError } from './start-error.js'

export interface HttpRequest {
  readonly method: string
  /** As it was sent, not decoded. */
  readonly path: string
  readonly query: string
  readonly headers: IncomingHttpHeaders
  readonly body: Buffer
}

export interface HttpReply {
  readonly statusCode?: number
  readonly headers?: Readonly<Record<string, string | number | boolean>>
  readonly body?: string | Uint8Array
}

/** Gives nothing for a request that isn't its own. */
export type Responder = (request: HttpRequest) => Promise<HttpReply | undefined>

export const json = (reply: Reply): HttpReply => httpReply(reply, randomUUID())

/** In the form of API Gateway's own errors. */
export const gatewayError = (statusCode: number, message: string): HttpReply => ({
  statusCode,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ message }),
})

/** The gateway's own limit. The handler has a lower one. */
const MOST_BYTES = 10 * 1024 * 1024

async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  if (Number(incoming.headers['content-length']) > MOST_BYTES) throw new Refused(tooLarge())
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length
    if (bytes > MOST_BYTES) throw new Refused(tooLarge())
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

export interface ServerOptions {
  readonly port: number
  readonly responders: readonly Responder[]
  /** Lets a page of another origin send this request. By default none may. */
  readonly allowsOrigin?: (origin: string, path: string) => boolean
  readonly report: (error: unknown) => void
}

export interface Server {
  readonly url: string
  close(): Promise<void>
}

/** Listens on 127.0.0.1 alone, and refuses a foreign `Host` or `Origin`, so that no web page can reach it. */
export async function serve({ port, responders, allowsOrigin, report }: ServerOptions): Promise<Server> {
  let hosts: string[] = []

  async function respond(incoming: IncomingMessage): Promise<HttpReply> {
    const { headers, method = 'GET', url = '/' } = incoming
    const [path = '', ...query] = url.split('?')
    const { host = '', origin } = headers
    const isOwnOrigin = origin === undefined || hosts.some((own) => origin === `http://${own}`)
    if (!hosts.includes(host.toLowerCase()) || !(isOwnOrigin || allowsOrigin?.(origin, path))) {
      throw new Refused(
        refuse('FORBIDDEN', { detail: `This server takes only the Host and Origin ${hosts.join(' or ')}.` }),
      )
    }
    const request = { method, path, query: query.join('?'), headers, body: await readBody(incoming) }
    for (const responder of responders) {
      const reply = await responder(request)
      if (reply) return reply
    }
    return gatewayError(404, 'Not Found')
  }

  const server = createServer(async (incoming, outgoing) => {
    const {
      statusCode = 200,
      headers = {},
      body,
    } = await respond(incoming).catch((error) => {
      incoming.resume()
      if (!(error instanceof Refused) && !incoming.readableAborted) report(error)
      return json(problem(error instanceof Refused ? error.refusal : refuse('INTERNAL_ERROR')))
    })
    for (const [name, value] of Object.entries(headers)) outgoing.setHeader(name, `${value}`)
    outgoing.statusCode = statusCode
    outgoing.end(body)
  })
  // Longer than clients keep an idle connection, so that it is they who close it.
  server.keepAliveTimeout = 65_000
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))))

  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve)).catch(
    (error) => {
      const cause = error.code === 'EADDRINUSE' ? 'is already in use' : `can't be used (${error.code})`
      throw new StartError(`Port ${port} ${cause}. Choose another with --port, or --port 0 for any free one.`)
    },
  )
  const { port: bound } = server.address() as AddressInfo
  hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${bound}`).host)

  return {
    url: `http://127.0.0.1:${bound}`,
    close: () =>
      new Promise((resolve) => {
        // A request under way is answered first; its connection is closed when it next falls idle.
        const closing = setInterval(() => server.closeIdleConnections(), 20)
        // Browsers open spare connections, which Node doesn't count as idle until they have had a request.
        for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy()
        server.close(() => resolve(clearInterval(closing)))
      }),
  }
}
