import { LIMITS } from '../../shared/contract/limits.js'
import type { PageWanted, Row } from '../../shared/service/queries/page.js'
import { fingerprint } from '../../shared/store/format/fingerprint.js'
import { invalid } from '../../shared/wallets/refusal.js'
import { ok, Refused, type Reply } from './reply.js'
import type { Request } from './request.js'

export interface List<T> {
  /** Whatever, besides the path, decides what a position means. */
  readonly variant?: string
  rows(page: PageWanted): AsyncIterable<Row<T>> | Iterable<Row<T>>
  present(value: T): object
}

/** Longer than any that a list gives. */
const MOST_CURSOR = 300
/** For `next`, the brackets and a statement's totals. */
const FRAME_BYTES = MOST_CURSOR + 250

const WRONG_CURSOR = invalid('cursor', 'must be the `next` of an earlier page of this list, asked for the same way')

export const isSet = (flag: 'true' | 'false' | undefined) => (flag === undefined ? undefined : flag === 'true')

/** Puts a list's filter in its positions, so that a cursor which is sent alone goes on with the same list. */
export async function* withFilter<F extends Record<string, number | boolean | undefined>, T>(
  asked: F,
  { after, limit }: PageWanted,
  rows: (filter: F, page: PageWanted) => AsyncIterable<Row<T>>,
): AsyncGenerator<Row<T>> {
  const [position, query = ''] = after?.split('?') ?? []
  const filter: Record<string, unknown> = { ...asked }
  for (const [name, text] of new URLSearchParams(query)) {
    const value = text === 'true' || Number(text)
    if (!Object.hasOwn(asked, name) || (asked[name] ?? value) !== value) throw new Refused(WRONG_CURSOR)
    filter[name] = value
  }
  const set = Object.entries(filter).filter(([, value]) => value !== undefined && value !== false)
  const suffix = set.length > 0 ? `?${set.map(([name, value]) => `${name}=${value}`).join('&')}` : ''
  for await (const row of rows(filter as F, { after: position, limit }))
    yield { ...row, position: row.position + suffix }
}

export async function page<T>(
  { event }: Request,
  { cursor, limit = LIMITS.defaultPage }: { cursor?: string; limit?: number },
  list: List<T>,
): Promise<Reply> {
  // The check sum catches a cursor that is mangled or is another list's. It guards no secret.
  const cursorAt = (position: string) => {
    const sum = fingerprint([event.routeKey, event.pathParameters, list.variant, position]).slice(0, 8)
    return sum + Buffer.from(position).toString('base64url')
  }
  const after = cursor === undefined ? undefined : Buffer.from(cursor.slice(8, MOST_CURSOR), 'base64url').toString()
  if (after !== undefined && (after === '' || cursorAt(after) !== cursor)) {
    throw new Refused(WRONG_CURSOR)
  }

  const data: object[] = []
  let bytes = FRAME_BYTES
  let position = ''
  for await (const row of list.rows({ after, limit })) {
    if (row.value === undefined) return ok({ data, next: cursorAt(row.position) })
    const shown = list.present(row.value)
    bytes += Buffer.byteLength(JSON.stringify(shown)) + 1
    if (data.length === limit || bytes > LIMITS.pageBytes) return ok({ data, next: cursorAt(position) })
    data.push(shown)
    position = row.position
  }
  return ok({ data, next: null })
}
