import type { ComponentChildren } from 'preact'
import { Failure } from '../parts/failure.js'
import { type Load, refresh } from './use-load.js'

/** A load's value, once it has one. A failure to read it again is `MarkedWhenOld`'s to tell, once for the page. */
export function Loaded<T>({ load, children }: { load: Load<T>; children: (value: T) => ComponentChildren }) {
  const { answer, error, isPending } = load
  return (
    <>
      {isPending && error !== undefined && <Failure error={error} retry={refresh} />}
      {answer ? (
        <div aria-busy={isPending}>{children(answer.value)}</div>
      ) : (
        error === undefined && (
          <p class="empty loading" role="status">
            Loading…
          </p>
        )
      )}
    </>
  )
}
