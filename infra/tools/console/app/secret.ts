import { SECRET_FRAGMENT } from '../settings.js'

const NAME = 'earmark-console-secret'

/** Moves a link's secret from the address bar to storage, which unlike a cookie is this port's alone. */
export function secret(): string | undefined {
  if (location.hash.startsWith(SECRET_FRAGMENT)) {
    localStorage.setItem(NAME, location.hash.slice(SECRET_FRAGMENT.length))
    history.replaceState(history.state, '', location.pathname + location.search)
  }
  return localStorage.getItem(NAME) ?? undefined
}
