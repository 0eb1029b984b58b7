import { useEffect, useState } from 'preact/hooks'

/** `undefined` takes a name out of the address. */
type Changes = Readonly<Record<string, string | undefined>>

const listeners = new Set<(search: string) => void>()

/** In place, so that Back leaves the page rather than undoing each choice. `state` is kept for Back, but out of sight. */
function change(changes: Changes, state?: object): void {
  const url = new URL(location.href)
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) url.searchParams.delete(name)
    else url.searchParams.set(name, value)
  }
  history.replaceState({ ...history.state, ...state }, '', url)
  for (const listener of listeners) listener(url.search)
}

/** What a reader has chosen lives in the query string, so that Back, a reload and a copied link all show it. */
export function useAddress(): [URLSearchParams, typeof change] {
  const [, listener] = useState(location.search)
  useEffect(() => {
    listeners.add(listener)
    return () => void listeners.delete(listener)
  }, [])
  return [new URLSearchParams(location.search), change]
}
