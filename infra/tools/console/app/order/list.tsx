import type { Order } from '../../../../../shared/client/index.js'
import { OrderLink, WalletLink } from '../parts/links.js'
import { noteFacts } from '../parts/notes.js'
import { Badge, Facts } from '../parts/text.js'
import { Time, TimeZone } from '../parts/time.js'
import { inLedger, type Session, zoneOf } from '../session.js'
import { useIsOverdue } from './overdue.js'

interface Props {
  readonly session: Session
  readonly orders: readonly Order[]
  readonly namesCustomer?: boolean
}

export function OrderList({ session, orders, namesCustomer }: Props) {
  const isOverdue = useIsOverdue(session)
  return (
    <ul class="lines">
      {orders.map((order) => (
        <li key={order.id}>
          <div>
            <OrderLink id={order.id} /> <Badge value={order.status} /> {isOverdue(order) && <Badge value="overdue" />}
            <TimeZone value={zoneOf(session, order.ledger)}>
              <Facts
                facts={[
                  ['Customer', namesCustomer && <WalletLink ledger={order.ledger} id={order.customer} />],
                  ['Placed', <Time key="placed" iso={order.createdAt} />],
                  ...noteFacts({ reference: order.reference }),
                ]}
              />
            </TimeZone>
          </div>
          <span class="number">{inLedger(session, order.ledger, order.total)}</span>
        </li>
      ))}
    </ul>
  )
}
