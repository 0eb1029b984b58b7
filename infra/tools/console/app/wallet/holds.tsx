import { useState } from 'preact/hooks'
import type { Hold } from '../../../../../shared/client/index.js'
import { useAddress } from '../address.js'
import { Loaded } from '../loading/loaded.js'
import { Paged } from '../loading/paged.js'
import { useLoad } from '../loading/use-load.js'
import { HoldBar } from '../parts/hold-bar.js'
import { HoldActions } from './actions.js'
import type { Subject } from './subject.js'

const PAGE = 5
const FILTERS = { active: 'Active', all: 'All' } as const
const STATUSES = ['active', 'all'] as const

/** An order's holds end only through the order, so they have no buttons. */
const HoldItem = ({ hold, ...subject }: Subject & { hold: Hold }) => (
  <HoldBar hold={hold} unit={subject.ledger} ledger={subject.ledger.name}>
    {subject.session.isLocal && hold.status === 'active' && !hold.order && <HoldActions {...subject} hold={hold} />}
  </HoldBar>
)

export function Holds(subject: Subject) {
  const { api, wallet } = subject
  const [address, change] = useAddress()
  const [atFirst] = useState<keyof typeof FILTERS>(wallet.held > 0n ? 'active' : 'all')
  const status = STATUSES.find((each) => each === address.get('holds')) ?? atFirst
  return (
    <section class="card" aria-label="Holds">
      <header>
        <h2>Holds</h2>
        <div class="switch">
          {STATUSES.map((each) => (
            <button key={each} type="button" aria-pressed={each === status} onClick={() => change({ holds: each })}>
              {FILTERS[each]}
            </button>
          ))}
        </div>
      </header>
      <Paged
        key={status}
        name={`${status}-holds`}
        list={(options) => api.holds({ status, limit: PAGE }, options)}
        empty={status === 'all' ? 'This wallet has never had a hold.' : 'Nothing is held.'}
      >
        {(holds) => holds.map((hold) => <HoldItem key={hold.ref} {...subject} hold={hold} />)}
      </Paged>
    </section>
  )
}

/** The hold that a link names, which may be closed or on any page of the list. */
export function LinkedHold({ holdRef, ...subject }: Subject & { holdRef: string }) {
  const load = useLoad(['hold', holdRef], (options) => subject.api.getHold(holdRef, options))
  return (
    <section class="card linked" aria-label="Linked hold">
      <h2>Linked hold</h2>
      <Loaded load={load}>
        {(hold) => (hold ? <HoldItem {...subject} hold={hold} /> : <p class="empty">There is no hold {holdRef}.</p>)}
      </Loaded>
    </section>
  )
}
