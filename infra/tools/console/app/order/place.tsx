import { useRef, useState } from 'preact/hooks'
import type { Ledger } from '../../../../../shared/client/index.js'
import { LIMITS } from '../../../../../shared/contract/limits.js'
import { Action } from '../forms/action.js'
import { AmountField, DurationField, Field, LedgerField, NoteFields } from '../forms/fields.js'
import type { Typed } from '../forms/typed.js'
import { orderPath } from '../paths.js'
import { type Session, serviceNow, unitOf } from '../session.js'

interface Props {
  readonly session: Session
  readonly ledger: Ledger
  readonly customer?: string
}

const namesOf = (line: number) => ({
  ledger: `ledger of line ${line}`,
  wallet: `wallet of line ${line}`,
  amount: `amount of line ${line}`,
})
const LINES = Array.from({ length: LIMITS.reserveLines }, (_, at) => at + 1)

function ReserveLine({ session, line, remove, ...props }: Props & { line: number; remove: () => void }) {
  const [ledger, setLedger] = useState(props.ledger)
  const names = namesOf(line)
  return (
    <fieldset class="inline">
      <legend>Line {line}</legend>
      <LedgerField name={names.ledger} ledgers={session.ledgers} value={ledger} choose={setLedger} />
      <Field label="Wallet" name={names.wallet} />
      <AmountField label="Reserve" name={names.amount} unit={ledger} />
      <button type="button" onClick={remove}>
        Remove
      </button>
    </fieldset>
  )
}

function Fields({ session, customer, ...props }: Props) {
  const [ledger, setLedger] = useState(props.ledger)
  const [suggestedId] = useState(() => `order-${crypto.randomUUID().slice(0, 6)}`)
  const [ids, setIds] = useState<readonly string[]>([])
  // A line is most often stock or points.
  const other = session.ledgers.find(({ name }) => name !== ledger.name) ?? ledger
  const isFull = ids.length === LINES.length
  return (
    <>
      <Field label="Order id" name="order id" defaultValue={suggestedId} />
      <Field label="Customer" name="customer" defaultValue={customer} />
      <div class="inline">
        <LedgerField ledgers={session.ledgers} value={ledger} choose={setLedger} />
        <AmountField unit={ledger} />
      </div>
      {ids.map((id, at) => (
        <ReserveLine
          key={id}
          session={session}
          ledger={other}
          line={at + 1}
          remove={() => setIds(ids.filter((each) => each !== id))}
        />
      ))}
      <button type="button" aria-disabled={isFull} onClick={() => isFull || setIds([...ids, crypto.randomUUID()])}>
        Reserve stock or points too
      </button>
      <div class="inline">
        <DurationField label="Approve within" name="approve within" first="1 hour" />
        <DurationField label="Ship within" name="ship within" first="7 days" />
      </div>
      <p class="muted hint">Both count from placing. An order that misses either is cancelled.</p>
      <NoteFields />
    </>
  )
}

function basketOf(session: Session, typed: Typed) {
  const reserve = LINES.map(namesOf).flatMap((names) => {
    const ledger = typed.text(names.ledger)
    if (ledger === undefined) return []
    const wallet = typed.id(names.wallet)
    return [{ ledger, wallet, amount: typed.amount(unitOf(session, ledger), { name: names.amount }) }]
  })
  const ledger = typed.id('ledger')
  const total = typed.amount(unitOf(session, ledger), { mayBeZero: reserve.length > 0 })
  return { customer: typed.id('customer'), ledger, total, ...(reserve.length > 0 && { reserve }) }
}

export function PlaceOrder(props: Props) {
  const { session } = props
  const sentAt = useRef<number>(undefined)

  async function place(typed: Typed) {
    const id = typed.id('order id')
    const basket = basketOf(session, typed)
    // Only the same body counts as a repeat, so the deadlines stay if an attempt whose reply was lost has placed it.
    if (sentAt.current === undefined || !(await session.client.orders.get(id))) {
      sentAt.current = await serviceNow(session)
    }
    const now = sentAt.current
    const after = (name: string) => now + 1000 * Number(typed.text(name))
    const shipBy = new Date(after('ship within'))
    const approveBy = new Date(Math.min(after('approve within'), shipBy.getTime()))
    const result = await session.client.orders.place(id, { ...basket, approveBy, shipBy, ...typed.notes() })
    if (result.ok) location.assign(orderPath(id))
    return result
  }

  return (
    <Action
      label="Place order"
      title="Place an order"
      send={place}
      unitOf={(refusal) => unitOf(session, refusal.ledger ?? props.ledger.name)}
    >
      <Fields {...props} />
    </Action>
  )
}
