import type { ComponentChildren } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import type { CallOptions, Page } from '../../../../../shared/client/index.js'
import { PageRows } from '../loading/paged.js'
import { type Paging, usePaging } from '../loading/paging.js'

export type Outcome = 'searching' | 'failed' | 'none' | 'found'

/** One place where the text may be found. */
export interface Place<T> {
  readonly name: string
  readonly title: string
  read(cursor: string | undefined, options: CallOptions): Promise<Page<T>>
  show(rows: T[]): ComponentChildren
}

function outcomeOf({ load, isAll }: Paging<Page<unknown>>): Outcome {
  if (load.error !== undefined) return 'failed'
  if (!load.answer) return 'searching'
  return isAll && load.answer.value.data.length === 0 ? 'none' : 'found'
}

/** Each place is a load of its own, so that one which hangs or fails keeps no other's matches back. */
export function Lookup<T>({ place, report }: { place: Place<T>; report: (outcome: Outcome) => void }) {
  const paging = usePaging(place.name, undefined, place.read)
  const outcome = outcomeOf(paging)
  useLayoutEffect(() => report(outcome), [outcome])
  if (outcome === 'searching' || outcome === 'none') return null
  return (
    <section class="card" aria-label={place.title}>
      <h2>{place.title}</h2>
      <PageRows paging={paging} empty="There was no match when this was last read.">
        {place.show}
      </PageRows>
    </section>
  )
}
