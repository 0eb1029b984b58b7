import type { Order } from '../../../../../shared/client/index.js'
import { isDue } from '../../../../../shared/wallets/hold.js'
import { type Session, useNow } from '../session.js'

/** The API shows an overdue order as open until something cancels it, so the page has to tell by the clock. */
export function useIsOverdue(session: Session): (order: Order) => boolean {
  const now = useNow(session).answer?.value
  return ({ status, approveBy, shipBy }) =>
    now !== undefined &&
    (status === 'pending' || status === 'approved') &&
    isDue(Date.parse(status === 'pending' ? approveBy : shipBy), now)
}
