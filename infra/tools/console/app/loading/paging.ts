import type { CallOptions, Page } from '../../../../../shared/client/index.js'
import { useAddress } from '../address.js'
import { type Load, useLoad } from './use-load.js'

/** The change of address that takes a list back to its start. A cursor works only with the filter that gave it. */
export const firstPage = (name: string) => ({ [`${name}-cursor`]: undefined, [`${name}-page`]: undefined })

export interface Paging<P> {
  readonly load: Load<P>
  readonly number: number
  /** This page is the whole list. */
  readonly isAll: boolean
  /** Each is `false` where there is no such page to turn to. */
  readonly turns: readonly [first: Turn, back: Turn, forward: Turn]
}

type Turn = (() => void) | false

/**
 * One page of a list at a time, however long the list is. `name` names its place in the address, and `filter` is all
 * that `read` depends on and that can change while the page is open.
 */
export function usePaging<P extends Page<unknown>>(
  name: string,
  filter: unknown,
  read: (cursor: string | undefined, options: CallOptions) => Promise<P>,
): Paging<P> {
  const [address, change] = useAddress()
  const cursor = address.get(`${name}-cursor`) ?? undefined
  const number = cursor === undefined ? 1 : Number.parseInt(address.get(`${name}-page`) ?? '', 10) || 2
  // A cursor only leads forward, and all those before it would make too long an address. A copied link has none.
  const trail: readonly string[] = cursor === undefined ? [] : (history.state?.[name] ?? [])
  const load = useLoad([name, filter, cursor], (options) => read(cursor, options))
  const next = load.isPending ? undefined : load.answer?.value.next

  const go = (page: number, cursors: readonly string[]) => () =>
    change(page === 1 ? firstPage(name) : { [`${name}-cursor`]: cursors.at(-1), [`${name}-page`]: `${page}` }, {
      [name]: cursors.slice(0, -1),
    })
  return {
    load,
    number,
    isAll: cursor === undefined && !load.answer?.value.next,
    turns: [
      number > 1 && go(1, []),
      (number === 2 || trail.length > 0) && go(number - 1, trail),
      !!next && go(number + 1, [...trail, ...(cursor === undefined ? [] : [cursor]), next]),
    ],
  }
}
