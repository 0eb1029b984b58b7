import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import type { Front } from '../../infra/tools/local/engine.js'
import { AWS_JSON, answerAws } from '../../infra/tools/local/sdk.js'
import type { Json } from '../support/index.js'

export const SECRET = 'the-secret-of-the-client'

export const awsError = (__type: string, message: string, statusCode = 400) => ({
  statusCode,
  body: { __type, message },
})

const md5 = (body: string) => createHash('md5').update(body).digest('hex')

/** One loopback server for Cognito, SQS and EventBridge, as far as the command line uses them, and a real table. */
export class FakeAws {
  url = ''
  readonly calls: { operation: string; request: Json; region?: string }[] = []
  readonly events: Json[] = []
  readonly queue: Json[] = []
  deadLetters: Json[] = []
  tokenLifetime = 3600
  /** Replaces an operation's answer, or with no result lets it through. */
  readonly overrides: Record<string, (request: Json) => object | undefined> = {}
  readonly #hidden = new Set<Json>()
  readonly #server = createServer(async (request, response) => {
    const { statusCode, body } = await this.#answer(request, await text(request))
    response.writeHead(statusCode, { 'content-type': AWS_JSON }).end(body)
  })

  constructor(
    private readonly table: Front,
    private readonly issue: (scopes: string[]) => Promise<string>,
  ) {}

  async start(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`
  }

  stop(): void {
    this.#server.close().closeAllConnections()
  }

  readonly #operations: Record<string, (request: Json) => object> = {
    DescribeUserPoolClient: () => ({
      UserPoolClient: { ClientSecret: SECRET, AllowedOAuthScopes: ['earmark/read', 'earmark/write'] },
    }),
    DescribeEventBus: ({ Name }) => ({ Name }),
    PutEvents: ({ Entries }) => ({
      Entries: Entries.map((entry: Json) => ({ EventId: `${this.events.push(entry)}` })),
    }),
    ListTargetsByRule: ({ EventBusName, Rule }) => {
      if (`${EventBusName} ${Rule}` !== 'shop/bus paid-rule')
        throw awsError('ResourceNotFoundException', 'No such rule')
      return { Targets: [{ Id: 'Paid' }] }
    },
    GetQueueAttributes: () => ({ Attributes: { ApproximateNumberOfMessages: `${this.deadLetters.length}` } }),
    ReceiveMessage: ({ MaxNumberOfMessages }) => {
      const letters = this.deadLetters.filter((letter) => !this.#hidden.has(letter)).slice(0, MaxNumberOfMessages)
      for (const letter of letters) this.#hidden.add(letter)
      return {
        Messages: letters.map((each) => ({
          Attributes: { SentTimestamp: '0' },
          ...each,
          ReceiptHandle: each.MessageId,
          MD5OfBody: md5(each.Body),
        })),
      }
    },
    ChangeMessageVisibilityBatch: ({ Entries }) => {
      for (const { ReceiptHandle } of Entries) {
        this.#hidden.delete(this.deadLetters.find(({ MessageId }) => MessageId === ReceiptHandle))
      }
      return { Successful: Entries.map(({ Id }: Json) => ({ Id })), Failed: [] }
    },
    SendMessage: (request) => ({
      MessageId: `${this.queue.push(request)}`,
      MD5OfMessageBody: md5(request.MessageBody),
    }),
    DeleteMessage: ({ ReceiptHandle }) => {
      this.deadLetters = this.deadLetters.filter(({ MessageId }) => MessageId !== ReceiptHandle)
      return {}
    },
  }

  async #answer({ url, headers }: IncomingMessage, body: string) {
    const isForm = headers['content-type']?.startsWith('application/x-www-form-urlencoded')
    if (url === '/oauth2/token') return this.#token(headers.authorization, new URLSearchParams(isForm ? body : ''))
    const region = headers.authorization?.split('/')[2]
    const call = async (operation: string, request: object) => {
      this.calls.push({ operation, request, region })
      const answer = this.overrides[operation]?.(request) ?? this.#operations[operation]?.(request)
      return answer ?? this.table.call(operation, request)
    }
    return answerAws({ call }, `${headers['x-amz-target']}`, body)
  }

  async #token(authorization: string | undefined, form: URLSearchParams) {
    const isClient =
      authorization === `Basic ${btoa(`client:${SECRET}`)}` && form.get('grant_type') === 'client_credentials'
    if (!isClient) return { statusCode: 400, body: JSON.stringify({ error: 'invalid_client', got: authorization }) }
    const access_token = await this.issue(`${form.get('scope')}`.split(' '))
    return { statusCode: 200, body: JSON.stringify({ access_token, expires_in: this.tokenLifetime }) }
  }
}
