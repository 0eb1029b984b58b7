import { useState } from 'preact/hooks'
import type { Days } from '../../../../../shared/wallets/day.js'
import { monthBefore, monthThrough } from '../../../calendar.js'
import { DayField } from '../forms/fields.js'
import { Form } from '../forms/form.js'
import type { Typed } from '../forms/typed.js'

interface Props {
  readonly days: Days
  readonly today: string
  readonly choose: (days: Days) => void
}

export function ChooseDays({ days, today, choose }: Props) {
  // Keys the form, which would otherwise keep what was typed into it, and its complaint about that.
  const [presetsUsed, setPresetsUsed] = useState(0)
  function submit(typed: Typed) {
    const [from = '', through = ''] = [typed.text('from'), typed.text('through')]
    if (from > through) throw new RangeError(`The first day, ${from}, is after the last, ${through}.`)
    choose({ from, through })
  }
  const preset = (label: string, { from, through }: Days) => (
    <button
      type="button"
      aria-pressed={from === days.from && through === days.through}
      onClick={() => {
        choose({ from, through })
        setPresetsUsed(presetsUsed + 1)
      }}
    >
      {label}
    </button>
  )
  return (
    <section class="card screen-only" aria-label="Days">
      <div class="inline spread">
        <Form key={presetsUsed} class="inline" submit={submit}>
          <DayField label="From" name="from" defaultValue={days.from} />
          <DayField label="Through" name="through" defaultValue={days.through} />
          <button type="submit" class="primary">
            Show
          </button>
        </Form>
        <div class="switch">
          {preset('This month', monthThrough(today))}
          {preset('Last month', monthBefore(today))}
        </div>
      </div>
    </section>
  )
}
