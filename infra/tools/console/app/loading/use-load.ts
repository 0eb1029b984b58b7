import { QueryClient, type QueryState, useQuery } from '@tanstack/preact-query'
import { useEffect, useRef, useState } from 'preact/hooks'
import { type CallOptions, toJson } from '../../../../../shared/client/index.js'

// Every read of every page is a load. Loads are polled, refreshed and marked as old together, so a page only says
// what it reads.

const POLL_MS = 1000
const RETRY_MS = 5000
/** An answer of this age is old if the next is still on its way. */
const OLD_MS = 4000

export const loads = new QueryClient({
  defaultOptions: {
    queries: {
      // The server is on this machine, and may answer a browser that thinks it is offline.
      networkMode: 'always',
      refetchOnReconnect: true,
      // A failure is shown at once, and the interval tries again.
      retry: false,
      // An answer that no page shows would come back old.
      gcTime: 0,
      queryKeyHashFn: toJson,
    },
  },
})

let isPolling = false

/** Only for a local runtime: a stack bills every read. */
export function setPolling(value: boolean): void {
  isPolling = value
}

/** Reads again all that the page shows, which is old until then. */
export const refresh = (): void => void loads.invalidateQueries()

export const isOld = ({ status, isInvalidated, fetchStatus, dataUpdatedAt }: QueryState, now: number): boolean =>
  status === 'error' || isInvalidated || (fetchStatus === 'fetching' && now - dataUpdatedAt > OLD_MS)

/** The browser's time. It draws the component again each second, since a read that hangs tells nobody. */
export function useTick(): number {
  const [, setTicks] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000)
    return () => clearInterval(timer)
  }, [])
  return Date.now()
}

export interface Load<T> {
  /** The latest, which stays through any wait and any failure. */
  readonly answer?: { readonly value: T }
  /** Why the latest read failed. */
  readonly error?: unknown
  /** There is no answer for this key yet, so any `answer` is an earlier key's. */
  readonly isPending: boolean
  /** The answer is this key's, and nothing suggests that it has been overtaken. */
  readonly isFresh: boolean
}

interface Options {
  /** The answer follows from the key, such as one that has the wallet in it, so it isn't polled. */
  readonly isFixed?: boolean
}

/** `key` is a name, and then all that `read` depends on and that can change while the page is open. */
export function useLoad<T>(
  key: readonly unknown[],
  read: (options: CallOptions) => Promise<T>,
  { isFixed }: Options = {},
): Load<T> {
  const { data, error, errorUpdateCount } = useQuery(
    {
      queryKey: key,
      meta: { isFixed },
      // Boxed, since `undefined` is an answer too.
      queryFn: async ({ signal }) => ({ value: await read({ signal }) }),
      refetchInterval: ({ state }) => (isPolling && !isFixed ? POLL_MS : state.status !== 'success' && RETRY_MS),
    },
    loads,
  )
  // The library forgets the answer when the key changes, and the error whenever it tries a first read again.
  const last = useRef<Pick<Load<T>, 'answer' | 'error'>>({})
  last.current = {
    answer: data ?? last.current.answer,
    error: error ?? (!data && errorUpdateCount > 0 ? last.current.error : undefined),
  }
  const now = useTick()
  const state = loads.getQueryState(key)
  return { ...last.current, isPending: !data, isFresh: !!data && !!state && !isOld(state, now) }
}
