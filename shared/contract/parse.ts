import * as z from 'zod/mini'
// As a value, `z.core` would pull every locale into the bundles.
import { toDotPath } from 'zod/v4/core'
import { invalid, type Refusal } from '../wallets/refusal.js'

const KINDS: Record<string, string> = { boolean: 'true or false', object: 'a JSON object', array: 'a list' }

function complaint(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is required'
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.join(', ')}`
  if (issue.code === 'invalid_type') {
    return `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}${issue.input === null ? ', not null' : ''}`
  }
  return issue.code === 'unrecognized_keys' ? 'is not a known field' : 'is not valid'
}

/** A name from a request, cut so that a message about it stays short. */
export const clip = (name: string): string => (name.length > 140 ? `${name.slice(0, 140)}…` : name)

/** Gives the parsed value, or a refusal that names the field. `whole` names the input itself. */
export function parse<S extends z.ZodMiniType>(schema: S, input: unknown, whole = 'body'): z.output<S> | Refusal {
  const result = z.safeParse(schema, input, { error: complaint })
  if (result.success) return result.data

  // A misspelt field is also a missing one, and the misspelling is the cause.
  const { issues } = result.error
  const first = (issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]) as z.core.$ZodIssue
  const path = first.code === 'unrecognized_keys' ? [...first.path, ...first.keys.slice(0, 1)] : first.path
  const message = first.code === 'invalid_key' ? first.issues[0]?.message : undefined
  return invalid(clip(toDotPath(path)) || whole, message ?? first.message)
}
