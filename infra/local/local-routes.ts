import * as z from 'zod/mini'
import { must, ok } from '../../functions/api/reply.js'
import { parseBody } from '../../functions/api/request.js'
import { own } from '../../shared/contract/ledgers.js'
import { parse } from '../../shared/contract/parse.js'
import { iso } from '../../shared/contract/problems.js'
import { isObject, strings, time } from '../../shared/contract/values.js'
import { invalid } from '../../shared/wallets/refusal.js'
import type { Cloud } from './cloud.js'
import { json, type Responder } from './http.js'
import type { ManualClock } from './manual-clock.js'
import type { Tokens } from './tokens.js'

const filled = z.string().check(z.minLength(1, 'must not be empty'))
const tokenBody = z.strictObject({ sub: filled, scopes: z.array(z.string()), claims: z.optional(strings) })
const clockBody = z.strictObject({ now: time })
const eventBody = z.strictObject({
  source: filled,
  detailType: filled,
  detail: z.custom<object>(isObject, 'must be a JSON object'),
  bus: z.optional(filled),
})

/** The `/_local` routes. No deployed bundle has them. */
export function localRoutes(cloud: Cloud, tokens: Tokens, clock: ManualClock | undefined): Responder {
  const routes: Record<string, (body: unknown) => object | Promise<object>> = {
    async 'POST /_local/token'(body) {
      const { sub, scopes, claims } = must(parse(tokenBody, body))
      return { token: await tokens.issue(sub, scopes, claims) }
    },
    'POST /_local/clock'(body) {
      const { now } = must(parse(clockBody, body))
      must(clock ? clock.set(now) : invalid('now', 'can be set only when the runtime is started with --manual'))
      return { now: iso(now) }
    },
    'POST /_local/deliver': () => cloud.deliver().then(() => ({})),
    'POST /_local/sweep': () => cloud.sweep().then(({ due, left }) => ({ due, left })),
    'GET /_local/events': () => ({ data: cloud.bus.events }),
    'POST /_local/events'(body) {
      const { bus, ...event } = must(parse(eventBody, body))
      return { id: cloud.bus.put(event, bus) }
    },
    'GET /_local/dead-letters': () => ({ data: cloud.queue.deadLetters }),
    'POST /_local/redrive': () => ({ moved: cloud.queue.redrive() }),
  }

  return async ({ method, path, body }) => {
    const route = own(routes, `${method} ${path}`)
    return route && json(ok(await route(parseBody(body))))
  }
}
