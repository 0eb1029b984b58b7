import { Paged } from '../loading/paged.js'
import { OrderList } from '../order/list.js'
import type { Subject } from './subject.js'

export const Orders = ({ session, wallet }: Subject) => (
  <section class="card" aria-label="Orders">
    <h2>This customer’s orders</h2>
    <Paged
      name="orders"
      list={(options) => session.client.orders.list({ customer: wallet.id, limit: 5 }, options)}
      empty="No orders."
    >
      {(orders) => <OrderList session={session} orders={orders} />}
    </Paged>
  </section>
)
