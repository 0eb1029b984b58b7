import { Time } from '../parts/time.js'
import { withUnit } from '../units.js'
import type { Subject } from './subject.js'

export const Expiring = ({ wallet: { expiring = [] }, ledger }: Subject) =>
  expiring.length > 0 && (
    <section class="card" aria-label="Credit that will expire">
      <h2>Credit that will expire</h2>
      <ul class="lines">
        {expiring.map(({ expiresAt, available }) => (
          <li key={expiresAt}>
            <Time iso={expiresAt} />
            <span class="number">{withUnit(available, ledger)}</span>
          </li>
        ))}
      </ul>
      <p class="muted hint">
        It is part of what is available, and is spent first. It can’t be transferred or cashed. Funds that are held
        don’t expire, and aren’t listed.
      </p>
    </section>
  )
