import { useIsFetching } from '@tanstack/preact-query'
import type { ComponentChildren } from 'preact'
import { iso } from '../../../../../shared/contract/problems.js'
import { explain } from '../parts/failure.js'
import { Time } from '../parts/time.js'
import { isOld, loads, refresh, useTick } from './use-load.js'

/** Of the answers on show. A load that has none speaks for itself, in `Loaded`. */
function useFreshness() {
  useIsFetching(undefined, loads)
  const now = useTick()
  const shown = loads.getQueryCache().findAll({ type: 'active', predicate: ({ state }) => state.data !== undefined })
  const old = shown.map(({ state }) => state).filter((state) => isOld(state, now))
  // A fixed answer is as recent as its key, however long ago it was read.
  const times = shown.filter(({ meta }) => !meta?.isFixed).map(({ state }) => state.dataUpdatedAt)
  return {
    isOld: old.length > 0,
    isBusy: old.some(({ fetchStatus }) => fetchStatus === 'fetching'),
    error: old.find(({ error }) => error)?.error,
    readAt: iso(Math.min(now, ...times)),
  }
}

/** Dims a page while any of its answers is old, and says since when and why. It takes nothing off the page. */
export function MarkedWhenOld({ children }: { children: ComponentChildren }) {
  const { isOld, isBusy, error, readAt } = useFreshness()
  return (
    <div class={isOld ? 'old' : undefined}>
      {children}
      <div class="freshness" role="status" aria-label="Freshness">
        {isOld && (
          <p class="notice warning">
            <b>These figures are old.</b> They were read at <Time iso={readAt} />. {error && explain(error)}{' '}
            {isBusy && <span class="loading">Reading again…</span>}
          </p>
        )}
      </div>
    </div>
  )
}

/** For a page's heading. */
export function Refresh({ isLive }: { isLive: boolean }) {
  const { isOld, readAt } = useFreshness()
  return (
    <span class="row refresh">
      <button type="button" onClick={refresh}>
        Refresh
      </button>
      <span class="muted">{isOld ? 'Old' : isLive ? 'Live' : `Read at ${readAt.slice(11, 19)} UTC`}</span>
    </span>
  )
}
