import { Action } from '../forms/action.js'
import { AmountField, DurationField, Field, NoteFields } from '../forms/fields.js'
import type { Typed } from '../forms/typed.js'
import { PlaceOrder } from '../order/place.js'
import type { Subject } from './subject.js'

export function WalletActions({ session, api, ledger, wallet }: Subject) {
  const common = { unitOf: () => ledger }
  const body = (typed: Typed) => ({ amount: typed.amount(ledger), ...typed.notes() })
  const hold = (typed: Typed, key: string) =>
    api.hold(typed.id('ref'), { ...body(typed), expiresIn: typed.seconds('expires in') }, { key })
  return (
    <>
      <Action
        {...common}
        primary
        label="Credit"
        title="Add funds"
        send={(typed, key) => api.credit(body(typed), { key })}
      >
        <AmountField unit={ledger} />
        <NoteFields />
      </Action>
      <Action {...common} label="Hold" title="Set funds aside" send={hold}>
        <AmountField unit={ledger} />
        <Field label="Ref" name="ref" defaultValue={`hold-${wallet.version + 1}`} />
        <DurationField label="Expires in" name="expires in" first="never" />
        <NoteFields />
      </Action>
      <PlaceOrder session={session} ledger={ledger} customer={wallet.id} />
    </>
  )
}
