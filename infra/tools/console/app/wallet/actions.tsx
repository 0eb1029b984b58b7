import { formatAmount, type Hold } from '../../../../../shared/client/index.js'
import { Action } from '../forms/action.js'
import { AmountField, DurationField, Field, ReasonField } from '../forms/fields.js'
import type { Typed } from '../forms/typed.js'
import { PlaceOrder } from '../order/place.js'
import { withUnit } from '../units.js'
import type { Subject } from './subject.js'

export function WalletActions({ session, api, ledger, wallet }: Subject) {
  const common = { unitOf: () => ledger }
  const body = (typed: Typed) => ({ amount: typed.amount(ledger), reason: typed.text('reason') })
  const hold = (typed: Typed, key: string) =>
    api.hold(typed.id('ref'), { ...body(typed), expiresIn: Number(typed.text('expires in')) || undefined }, { key })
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
        <ReasonField />
      </Action>
      <Action {...common} label="Hold" title="Set funds aside" send={hold}>
        <AmountField unit={ledger} />
        <Field label="Ref" name="ref" defaultValue={`hold-${wallet.version + 1}`} />
        <DurationField label="Expires in" name="expires in" first="never" />
        <ReasonField />
      </Action>
      <PlaceOrder session={session} ledger={ledger} customer={wallet.id} />
    </>
  )
}

export function HoldActions({ api, ledger, hold }: Subject & { hold: Hold }) {
  const common = { unitOf: () => ledger }
  const capture = (typed: Typed, key: string) => {
    const body = { amount: typed.amount(ledger), final: typed.text('final') === 'on', reason: typed.text('reason') }
    return api.capture(hold.ref, body, { key })
  }
  const release = (typed: Typed) => api.release(hold.ref, { reason: typed.text('reason') })
  return (
    <div class="row">
      <Action {...common} label="Capture" title={`Capture from ${hold.ref}`} send={capture}>
        <AmountField unit={ledger} defaultValue={formatAmount(hold.remaining, ledger)} />
        <label class="check">
          <input type="checkbox" name="final" /> Final: free the rest
        </label>
        <ReasonField />
      </Action>
      <Action {...common} label="Release" title={`Release ${hold.ref}`} send={release}>
        <p>
          This frees all that remains: {withUnit(hold.remaining, ledger)} when this form opened. What was captured stays
          captured.
        </p>
        <ReasonField />
      </Action>
    </div>
  )
}
