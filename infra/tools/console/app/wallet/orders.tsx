import { Paged } from '../loading/paged.js'
import { useIsOverdue } from '../order/overdue.js'
import { Badge } from '../parts/text.js'
import { orderPath } from '../paths.js'
import { inLedger } from '../session.js'
import type { Subject } from './subject.js'

export function Orders({ session, wallet }: Subject) {
  const isOverdue = useIsOverdue(session)
  return (
    <section class="card" aria-label="Orders">
      <h2>This customer’s orders</h2>
      <Paged
        name="orders"
        list={(options) => session.client.orders.list({ customer: wallet.id, limit: 5 }, options)}
        empty="No orders."
      >
        {(orders) => (
          <ul class="lines">
            {orders.map((order) => (
              <li key={order.id}>
                <span>
                  <a href={orderPath(order.id)}>{order.id}</a> <Badge value={order.status} />{' '}
                  {isOverdue(order) && <Badge value="overdue" />}
                </span>
                <span class="number">{inLedger(session, order.ledger, order.total)}</span>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </section>
  )
}
