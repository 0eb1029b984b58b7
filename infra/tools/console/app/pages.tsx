import type { ComponentChildren } from 'preact'
import { OrderPage } from './order/page.js'
import { NotFound } from './parts/text.js'
import type { Session } from './session.js'
import { StartPage } from './start.js'
import { WalletPage } from './wallet/page.js'

type Page = (session: Session, ...ids: string[]) => ComponentChildren

/** By what follows /console, where each `*` is an id. Every link loads a whole page, so the browser keeps the history. */
const PAGES: Readonly<Record<string, Page>> = {
  '': (session) => <StartPage session={session} />,
  'orders/*': (session, id) => <OrderPage session={session} id={id} />,
  'wallets/*/*': (session, ledger, id) => <WalletPage session={session} ledger={ledger} id={id} />,
}

export function pageAt(parts: readonly string[], session: Session): ComponentChildren {
  for (const [path, page] of Object.entries(PAGES)) {
    const pattern = path.split('/').filter(Boolean)
    if (pattern.length === parts.length && pattern.every((each, at) => each === '*' || each === parts[at])) {
      return page(session, ...parts.filter((_, at) => pattern[at] === '*'))
    }
  }
  return <NotFound title="No such page">The console has nothing at this address.</NotFound>
}
