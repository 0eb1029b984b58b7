import { useMemo } from 'preact/hooks'
import type { Ledger } from '../../../../../shared/client/index.js'
import { useAddress } from '../address.js'
import { Refresh } from '../loading/freshness.js'
import { Loaded } from '../loading/loaded.js'
import { useLoad } from '../loading/use-load.js'
import { Events, type Published } from '../parts/events.js'
import { Figures } from '../parts/figures.js'
import { Facts, Heading, NotFound } from '../parts/text.js'
import { ledgerOf, type Session } from '../session.js'
import { WalletActions } from './actions.js'
import { CanSpend } from './can-spend.js'
import { Chart } from './chart.js'
import { Expiring } from './expiring.js'
import { History } from './history.js'
import { Holds, LinkedHold } from './holds.js'
import { Orders } from './orders.js'
import type { Subject } from './subject.js'

function Body(subject: Subject) {
  const { session, wallet, ledger } = subject
  const [address] = useAddress()
  const holdRef = address.get('hold')
  const concerns = ({ entry }: Published) => entry?.wallet.ledger === ledger.name && entry.wallet.id === wallet.id
  return (
    <div class="stack">
      <Facts facts={[['Entries', wallet.version.toLocaleString('en-US')], ...Object.entries(wallet.attributes)]} />
      {wallet.version === 0 && (
        <p class="notice">
          This wallet is blank: nothing has been written to it. If you expected more, check the id’s case.
        </p>
      )}
      {wallet.frozen && <p class="notice warning">This wallet is frozen. It takes on no new spending.</p>}
      {wallet.heldIncludesLapsed && (
        <p class="notice warning">Too many holds have just expired to count, so more may be available than is shown.</p>
      )}
      <Figures wallet={wallet} unit={ledger} />
      {holdRef && <LinkedHold {...subject} holdRef={holdRef} />}
      <div class="columns">
        <div class="stack">
          <Holds {...subject} />
          <CanSpend {...subject} />
          <Orders {...subject} />
        </div>
        <div class="stack">
          <Expiring {...subject} />
          <Chart {...subject} />
          {session.isLocal && <Events session={session} concerns={concerns} />}
        </div>
      </div>
      <History {...subject} />
    </div>
  )
}

function WalletIn({ session, ledger, id }: { session: Session; ledger: Ledger; id: string }) {
  const api = useMemo(() => session.client.wallet(ledger.name, id), [session.client])
  const load = useLoad(['wallet'], (options) => api.get(options))
  const subject = { session, ledger, api }
  return (
    <>
      <Heading kind={`Wallet in ${ledger.name}`} title={id}>
        {session.isLocal && load.answer && <WalletActions {...subject} wallet={load.answer.value} />}
        <Refresh isLive={session.isLocal} />
      </Heading>
      <Loaded load={load}>{(wallet) => <Body {...subject} wallet={wallet} />}</Loaded>
    </>
  )
}

export function WalletPage({ session, ledger: name, id }: { session: Session; ledger: string; id: string }) {
  const ledger = ledgerOf(session, name)
  if (!ledger) return <NotFound title="No such ledger">No ledger named “{name}” can be read here.</NotFound>
  return <WalletIn session={session} ledger={ledger} id={id} />
}
