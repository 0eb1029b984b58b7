import { expect } from 'vitest'
import type { Json, Reply } from './http.js'

type Answer = Pick<Reply, 'status' | 'body'>

/** Gives the body of a reply that must be a success. */
export async function ok(reply: Answer | Promise<Answer>, expected?: 200 | 201): Promise<Json> {
  const { status, body } = await reply
  if (expected ? status !== expected : status >= 300) expect({ status, body }).toEqual({ status: expected ?? 200 })
  return body
}

/** Gives the body of a reply that must be this problem, written as `'422 INSUFFICIENT_FUNDS'`, with these facts. */
export async function refused(reply: Answer | Promise<Answer>, problem: string, facts: object = {}): Promise<Json> {
  const { status, body } = await reply
  expect(outcome({ status, body }), body?.detail).toBe(problem)
  expect(body).toMatchObject({ status, ...facts })
  return body
}

/** A 400 that names `field`, to programs and in its message. */
export async function invalid(reply: Answer | Promise<Answer>, field: string, saying?: RegExp): Promise<Json> {
  const body = await refused(reply, '400 INVALID_REQUEST', { field })
  expect(body.detail).toContain(field)
  if (saying) expect(body.detail).toMatch(saying)
  return body
}

/** `'200'`, or `'409 HOLD_CLOSED'`. */
export const outcome = ({ status, body }: Answer): string => (body?.code ? `${status} ${body.code}` : `${status}`)

/** How many replies had each outcome. */
export function tally(replies: readonly Answer[]): Record<string, number> {
  const counts: Record<string, number> = {}
  for (const each of replies.map(outcome)) counts[each] = (counts[each] ?? 0) + 1
  return counts
}

/** An entry's legs, as `'debit cash 5'`. */
export const legsOf = (entry: Json): string[] =>
  (entry.legs ?? []).map(({ side, account, amount }: Json) => `${side} ${account} ${amount}`)

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index))
