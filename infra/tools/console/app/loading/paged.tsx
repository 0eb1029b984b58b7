import type { ComponentChildren } from 'preact'
import type { CallOptions, List } from '../../../../../shared/client/index.js'
import { useAddress } from '../address.js'
import { Loaded } from './loaded.js'
import { useLoad } from './use-load.js'

/** The change of address that takes a list back to its start. A cursor works only with the filter that gave it. */
export const firstPage = (name: string) => ({ [`${name}-cursor`]: undefined, [`${name}-page`]: undefined })

interface Props<T> {
  /** Names its place in the address. */
  readonly name: string
  /** All that `list` depends on and that can change while the page is open. */
  readonly filter?: unknown
  readonly list: (options: CallOptions) => List<T>
  readonly empty: string
  readonly labels?: readonly [first: string, back: string, forward: string]
  readonly children: (rows: T[]) => ComponentChildren
}

/** One page of a list at a time, however long the list is. */
export function Paged<T>({ name, filter, list, empty, labels = ['First', 'Previous', 'Next'], children }: Props<T>) {
  const [address, change] = useAddress()
  const cursor = address.get(`${name}-cursor`) ?? undefined
  const number = cursor === undefined ? 1 : Number.parseInt(address.get(`${name}-page`) ?? '', 10) || 2
  // A cursor only leads forward, and all those before it would make too long an address. A copied link has none.
  const trail: readonly string[] = cursor === undefined ? [] : (history.state?.[name] ?? [])
  const load = useLoad([name, filter, cursor], (options) => list(options).page(cursor))
  const next = load.isPending ? undefined : load.answer?.value.next
  const isAll = cursor === undefined && !load.answer?.value.next

  const go = (page: number, cursors: readonly string[]) => () =>
    change(page === 1 ? firstPage(name) : { [`${name}-cursor`]: cursors.at(-1), [`${name}-page`]: `${page}` }, {
      [name]: cursors.slice(0, -1),
    })
  // Not `disabled`, which would drop the keyboard's focus on the last page.
  const turn = (label: string, onClick: (() => void) | false) => (
    <button type="button" aria-disabled={!onClick} onClick={onClick || undefined}>
      {label}
    </button>
  )
  return (
    <>
      <Loaded load={load}>
        {({ data }) =>
          data.length > 0 ? children(data) : <p class="empty">{isAll ? empty : 'Nothing on this page.'}</p>
        }
      </Loaded>
      {!isAll && (
        <div class="row spread pager">
          <span class="row">
            {turn(labels[0], number > 1 && go(1, []))}
            {turn(labels[1], (number === 2 || trail.length > 0) && go(number - 1, trail))}
          </span>
          <span class="muted">Page {number}</span>
          {turn(labels[2], !!next && go(number + 1, [...trail, ...(cursor === undefined ? [] : [cursor]), next]))}
        </div>
      )}
    </>
  )
}
