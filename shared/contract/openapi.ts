import * as z from 'zod/mini'
import type { Op } from '../wallets/command.js'
import type { RefusalCode } from '../wallets/refusal.js'
import { batchBody, schemaOf } from './commands.js'
import { FIELDS, FURTHER_FIELDS } from './descriptions.js'
import { EVENTS } from './event-schemas.js'
import { IAM_PREFIX } from './iam.js'
import { LIMITS } from './limits.js'
import { needsKey, OPS } from './operations.js'
import { BATCH_STEPS, ORDER_BODIES, ORDER_OPS, orderHead } from './orders.js'
import { PROBLEMS } from './problems.js'
import { REPLIES, type ReplyName } from './replies.js'
import { KEY_HEADER, REPLAYED_HEADER, REQUEST_ID_HEADER, ROUTES, type Route } from './routes.js'
import { SCOPE_PREFIX, SCOPES } from './scopes.js'
import { ref as holdRef, id } from './values.js'

type Schema = z.core.JSONSchema.BaseSchema

const SETTINGS = {
  io: 'input',
  // Maps of strings are custom schemas, which state their JSON Schema themselves.
  unrepresentable: 'any',
  // Generators stumble on zod's long patterns for dates and on bounds that only say "a safe integer".
  override({ jsonSchema }: { jsonSchema: Schema }) {
    if (jsonSchema.format) delete jsonSchema.pattern
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
  },
} as const

const bare = ({ $schema: _, $id: __, ...schema }: Schema): Schema => schema
const inline = (schema: z.ZodMiniType) => bare(z.toJSONSchema(schema, SETTINGS))
const ref = (kind: string, name: string | number) => ({ $ref: `#/components/${kind}/${name}` })
const named = (name: string, suffix: string) => name.replace(/^./, (first) => first.toUpperCase()) + suffix
const isOp = (name: string): name is Op => OPS.includes(name as Op)

function schemas(): Record<string, Schema> {
  // The handler checks a batch's commands one by one, so its own schema says nothing of them.
  const steps = ORDER_OPS.map((op) => z.strictObject({ ...orderHead(op), ...ORDER_BODIES[BATCH_STEPS[op]].shape }))
  const Command = z.xor([...OPS.map(schemaOf), ...steps])
  const batch = z.extend(batchBody, { commands: z.array(Command).check(z.minLength(1), z.maxLength(LIMITS.batch)) })

  const registry = z.registry<{ id: string }>().add(Command, { id: 'Command' })
  for (const [name, schema] of Object.entries({ ...REPLIES, ...EVENTS })) registry.add(schema, { id: name })
  registry.add(z.xor(Object.values(EVENTS)), { id: 'Event' })
  for (const op of OPS) registry.add(schemaOf(op), { id: named(op, 'Command') })
  for (const [name, { body }] of Object.entries<Route>(ROUTES)) {
    if (body) registry.add(body === batchBody ? batch : body, { id: named(name, 'Body') })
  }
  const all = z.toJSONSchema(registry, { ...SETTINGS, uri: (name) => ref('schemas', name).$ref }).schemas
  return Object.fromEntries(Object.entries(all).map(([name, schema]) => [name, described(name, bare(schema))]))
}

function described(name: string, schema: Schema): Schema {
  const properties = { ...schema.properties }
  const fields = Object.entries(FIELDS[name as ReplyName] ?? {})
  for (const [field, description] of fields) properties[field] = { ...(properties[field] as Schema), description }
  return fields.length > 0 ? { ...schema, properties } : schema
}

function parameters(name: string, { path, query }: Route): object[] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, part]) => {
    return {
      name: part,
      in: 'path',
      required: true,
      schema: part === 'ledger' ? { type: 'string' } : inline(part === 'ref' ? holdRef : id),
    }
  })
  const { properties = {}, required = [] } = query ? inline(query) : {}
  const inQuery = Object.entries(properties).map(([field, schema]) => {
    return { name: field, in: 'query', required: required.includes(field), schema }
  })
  const description = 'After a success, the same command under the same key gets its original reply. Keys never expire.'
  const key = isOp(name) && {
    name: KEY_HEADER,
    in: 'header',
    required: needsKey(name),
    description,
    schema: inline(id),
  }
  return [...inPath, ...inQuery, ...(key ? [key] : [])]
}

const header = (description: string) => ({ description, schema: { type: 'string' } })
const REQUEST_ID = { [REQUEST_ID_HEADER]: header("Finds the request in the API function's logs.") }
const json = (schema: object) => ({ 'application/json': { schema } })

const GATEWAY_ERRORS = {
  401: 'The token is missing or not valid.',
  429: 'The gateway is throttling. Nothing was done: try again.',
}
const ONLY_FOR_WRITES = [409, 413, 422]

function problemLine(code: RefusalCode): string {
  const further = FURTHER_FIELDS[code]?.map((field) => `\`${field}\``).join(', ')
  return `- \`${code}\`: ${PROBLEMS[code][1]}.${further ? ` See ${further}.` : ''}`
}

function errors(): Record<string, object> {
  const message = json({ type: 'object', properties: { message: { type: 'string' } }, required: ['message'] })
  const all: Record<string, object> = {}
  for (const [status, description] of Object.entries(GATEWAY_ERRORS)) all[status] = { description, content: message }
  for (const [status] of Object.values(PROBLEMS)) {
    const problems = Object.entries(PROBLEMS).filter(([, [each]]) => each === status)
    const schema = {
      allOf: [
        ref('schemas', 'Problem'),
        { type: 'object', properties: { code: { enum: problems.map(([code]) => code) } } },
      ],
    }
    all[status] = {
      description: problems.map(([code]) => problemLine(code as RefusalCode)).join('\n'),
      headers: { ...REQUEST_ID, ...(status === 503 && { 'retry-after': header('Seconds to wait before resending.') }) },
      content: { 'application/problem+json': { schema } },
    }
  }
  return all
}

function responses(name: string, route: Route, statuses: string[]): object {
  const replayed = (isOp(name) || name === 'batch') && { [REPLAYED_HEADER]: header('`true` on a repeat under a key.') }
  const success = (description: string) => {
    return { description, headers: { ...REQUEST_ID, ...replayed }, content: json(ref('schemas', route.reply)) }
  }
  const failures = statuses.filter((status) => route.body || !ONLY_FOR_WRITES.includes(Number(status)))
  return {
    200: success(route.body ? 'Done, now or earlier.' : 'Found.'),
    ...(route.method === 'PUT' && name !== 'closePeriod' && { 201: success('Created.') }),
    ...Object.fromEntries(failures.map((status) => [status, ref('responses', status)])),
  }
}

const TAGS = ['orders', 'batch', 'holds', 'wallets', 'ledgers']

const DESCRIPTION = `Holds, settles and releases funds, stock, seats or points.

Amounts are strings of minor units: "3000" is 30.00 in a ledger with two decimal places. A 4xx means that this attempt \
did nothing of what it asked. After a 5xx or no reply the outcome is unknown: send the same request, with the same key.

A caller with a token uses the first server, and an IAM caller the second. The schema Event describes what is \
published on EventBridge.`

const servers = (url: string) => [
  { url, description: "For tokens. This is the local runtime: a deployment's address is its ApiUrl output." },
  {
    url: `${url}${IAM_PREFIX}`,
    description: 'For IAM callers.',
    variables: {
      scopes: {
        default: 'read',
        description: 'The scopes of one grant, sorted and joined with ~, such as credit.usd~write.usd.',
      },
    },
  },
]

/** OpenAPI has no type for a signature. This is how API Gateway's own exports describe one. */
const SIGNATURE = {
  type: 'apiKey',
  in: 'header',
  name: 'Authorization',
  description: 'AWS Signature Version 4, for the service execute-api.',
  'x-amazon-apigateway-authtype': 'awsSigv4',
}

/** The OpenAPI 3.1 document, from the declarations that the handlers and the client use. */
export function openApi(url = 'http://127.0.0.1:4000') {
  const components = { schemas: schemas(), responses: errors() }
  const paths: Record<string, Record<string, object>> = {}
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    const body = named(name, 'Body')
    const required = components.schemas[body]?.required !== undefined
    const operation = {
      operationId: name,
      summary: route.summary,
      tags: [TAGS.find((tag) => route.path.includes(`/${tag}`))],
      parameters: parameters(name, route),
      ...(route.body && { requestBody: { required, content: json(ref('schemas', body)) } }),
      responses: responses(name, route, Object.keys(components.responses)),
    }
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation }
  }

  const scopes = Object.entries(SCOPES).map(([name, scope]) => `- \`${SCOPE_PREFIX}/${name}\`: ${scope.description}.`)
  const description = [`A scope narrows to one ledger as \`${SCOPE_PREFIX}/write:usd\`.\n`, ...scopes].join('\n')
  return {
    openapi: '3.1.0',
    info: { title: 'Earmark', version: '1', description: DESCRIPTION },
    servers: servers(url),
    security: [{ bearer: [] }, { sigv4: [] }],
    tags: TAGS.toReversed().map((name) => ({ name })),
    paths,
    components: {
      ...components,
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT', description },
        sigv4: SIGNATURE,
      },
    },
  }
}
