import * as z from 'zod/mini'
import { day as daySchema } from '../../../../../shared/contract/values.js'
import { endOfDay } from '../../../calendar.js'
import { useAddress } from '../address.js'
import { DayField } from '../forms/fields.js'
import { Form } from '../forms/form.js'
import { Paged } from '../loading/paged.js'
import { firstPage } from '../loading/paging.js'
import { Entries } from '../parts/entries.js'
import type { Subject } from './subject.js'

const PAGE = 20

export function History({ api, ledger }: Subject) {
  const [address, change] = useAddress()
  const day = z.safeParse(daySchema, address.get('day')).data
  const jumpTo = (to: string | undefined) => change({ day: to, ...firstPage('history') })
  const until = day && endOfDay(day, ledger.timeZone)
  return (
    <section class="card" aria-label="History">
      <header>
        <h2>History</h2>
        <Form class="inline" submit={(typed) => jumpTo(typed.text('day'))}>
          <DayField label={`Jump to a day (${ledger.timeZone})`} name="day" defaultValue={day} />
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
