import type { ComponentChildren } from 'preact'
import type { Hold } from '../../../../../shared/client/index.js'
import { orderPath } from '../paths.js'
import { percent, show, type Unit } from '../units.js'
import { nameOf, Payee } from './payee.js'
import { Badge, Facts, metadataFacts, Time } from './text.js'

const PARTS = ['captured', 'released', 'remaining'] as const

function deadlineOf({ expiresAt, order }: Hold) {
  if (expiresAt) return <Time iso={expiresAt} />
  return order ? 'set by its order' : 'none'
}

interface Props {
  readonly hold: Hold
  readonly unit: Unit
  /** For links to its payees. */
  readonly ledger?: string
  readonly children?: ComponentChildren
}

export const HoldBar = ({ hold, unit, ledger, children }: Props) => (
  <article class="hold" aria-label={`Hold ${hold.ref}`}>
    <header>
      <h3>
        {hold.ref} <Badge value={hold.status} />
      </h3>
      <b class="number">{show(hold.amount, unit)}</b>
    </header>
    <div class="bar" aria-hidden="true">
      {PARTS.filter((part) => hold[part] > 0n).map((part) => (
        <span key={part} class={part} style={{ width: percent(hold[part], hold.amount) }} />
      ))}
    </div>
    <ul class="parts">
      {PARTS.map((part) => (
        <li key={part} class={`key ${part}`}>
          {part} <b>{show(hold[part], unit)}</b>
        </li>
      ))}
    </ul>
    <Facts
      facts={[
        ['Deadline', deadlineOf(hold)],
        ['Expiry', hold.status === 'expired' && (hold.expiryRecorded ? 'recorded' : 'not recorded yet')],
        ['Order', hold.order && <a href={orderPath(hold.order)}>{hold.order}</a>],
        ['Placed', <Time key="placed" iso={hold.createdAt} />],
        ['By', hold.actor],
        ['Reason', hold.reason],
        ['Overage', hold.overage > 0n && show(hold.overage, unit)],
        ['Refunded', hold.refunded > 0n && show(hold.refunded, unit)],
        ...metadataFacts(hold.metadata),
      ]}
    />
    {hold.payees && (
      <ul class="lines payees" aria-label="Payees">
        {hold.payees.map((payee) => (
          <li key={nameOf(payee)}>
            <span>
              Paid to <Payee payee={payee} ledger={ledger} />
            </span>
            <div class="number">
              <b>{show(payee.paid, unit)}</b>
              {payee.refunded > 0n && <div class="muted">gave back {show(payee.refunded, unit)}</div>}
            </div>
          </li>
        ))}
      </ul>
    )}
    {children}
  </article>
)
