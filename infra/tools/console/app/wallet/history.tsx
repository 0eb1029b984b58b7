import { useAddress } from '../address.js'
import { Form } from '../forms/form.js'
import { firstPage, Paged } from '../loading/paged.js'
import { Entries } from '../parts/entries.js'
import type { Subject } from './subject.js'

const PAGE = 20

export function History({ api, ledger }: Subject) {
  const [address, change] = useAddress()
  const day = address.get('day') ?? undefined
  const jumpTo = (to: string | undefined) => change({ day: to, ...firstPage('history') })
  const until = day && `${day}T23:59:59.999Z`
  return (
    <section class="card" aria-label="History">
      <header>
        <h2>History</h2>
        <Form class="inline" submit={(typed) => jumpTo(typed.text('day'))}>
          <label>
            Jump to a day (UTC)
            <input type="date" name="day" required min="1970-01-01" max="9999-12-31" defaultValue={day} />
          </label>
          <button type="submit">Jump</button>
        </Form>
      </header>
      {day && (
        <p class="notice row spread">
          From the end of {day}, going back.
          <button type="button" onClick={() => jumpTo(undefined)}>
            Back to the latest
          </button>
        </p>
      )}
      <Paged
        name="history"
        filter={day}
        list={(options) => api.entries({ order: 'desc', limit: PAGE, until }, options)}
        empty={day ? 'Nothing had been written by then.' : 'No entries yet.'}
        labels={['First', 'Newer', 'Older']}
      >
        {(entries) => <Entries entries={entries} unit={ledger} linked />}
      </Paged>
    </section>
  )
}
