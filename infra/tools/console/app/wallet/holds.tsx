import { useState } from 'preact/hooks'
import { useAddress } from '../address.js'
import { Field } from '../forms/fields.js'
import { Form } from '../forms/form.js'
import { HoldActions } from '../hold/actions.js'
import { Paged } from '../loading/paged.js'
import { HoldBar } from '../parts/hold-bar.js'
import { holdPath } from '../paths.js'
import type { Subject } from './subject.js'

const PAGE = 5
const FILTERS = { active: 'Active', all: 'All' } as const
const STATUSES = ['active', 'all'] as const

export function Holds(subject: Subject) {
  const { api, ledger, wallet } = subject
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
        {(holds) =>
          holds.map((hold) => (
            <HoldBar key={hold.ref} hold={hold} unit={ledger} wallet={wallet}>
              <HoldActions {...subject} hold={hold} isBrief />
            </HoldBar>
          ))
        }
      </Paged>
      <Form class="inline" submit={(typed) => location.assign(holdPath(ledger.name, wallet.id, typed.ref('ref')))}>
        <Field label="Any hold, by its ref" name="ref" />
        <button type="submit">Open</button>
      </Form>
    </section>
  )
}
