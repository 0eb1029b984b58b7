import type { Hold, Order } from '../../../../../shared/client/index.js'
import { Loaded } from '../loading/loaded.js'
import { type Load, useLoad } from '../loading/use-load.js'
import { HoldBar } from '../parts/hold-bar.js'
import { WalletLink } from '../parts/links.js'
import { Facts } from '../parts/text.js'
import { ledgerOf, type Session, unitOf } from '../session.js'
import { show, withUnit } from '../units.js'

export interface Props {
  readonly session: Session
  readonly order: Order
}

export type HeldLine = Order['lines'][number] & { readonly hold?: Hold }

/** The order's lines, each with its hold, which a refund can change without changing the order. */
export function useLines({ session, order: { id, lines, funds } }: Props): Load<HeldLine[]> {
  return useLoad(['lines', lines, funds], (options) =>
    Promise.all(
      lines.map(async (line) => {
        // Until the order is approved, a hold under the same ref is someone else's.
        if (funds === 'none' || !ledgerOf(session, line.ledger)) return line
        return { ...line, hold: await session.client.wallet(line.ledger, line.wallet).getHold(id, options) }
      }),
    ),
  )
}

function Line({ session, order, line }: Props & { line: HeldLine }) {
  const { ledger, wallet, amount, shipped, hold } = line
  const unit = unitOf(session, ledger)
  const isOpen = order.status === 'pending' || order.status === 'approved'
  return (
    <section class="card" aria-label={`Funds in ${ledger} / ${wallet}`}>
      <header>
        <h2>
          <WalletLink ledger={ledger} id={wallet} />
        </h2>
        <span class="number">{withUnit(amount, unit)}</span>
      </header>
      <Facts
        facts={[
          ['Shipped', show(shipped, unit)],
          [isOpen ? 'To ship' : 'Never shipped', (isOpen || amount > shipped) && show(amount - shipped, unit)],
          ['Returned', show(hold?.refunded ?? line.refunded, unit)],
        ]}
      />
      {hold ? (
        <HoldBar hold={hold} unit={unit} wallet={{ ledger, id: wallet }} />
      ) : (
        <p class="muted">{order.funds === 'none' ? 'Not held.' : 'Its hold can’t be read here.'}</p>
      )}
    </section>
  )
}

export const Lines = (props: Props) => (
  <Loaded load={useLines(props)}>
    {(lines) => (
      <div class="stack">
        {lines.map((line) => (
          <Line key={`${line.ledger} ${line.wallet}`} {...props} line={line} />
        ))}
      </div>
    )}
  </Loaded>
)
