import type { Order } from '../../../../../shared/client/index.js'
import { isDue } from '../../../../../shared/wallets/hold.js'
import { useLoad } from '../loading/use-load.js'
import { type Session, serviceNow } from '../session.js'

/** The API shows an overdue order as open until something cancels it, so the page has to tell by the clock. */
export function useIsOverdue(session: Session): (order: Order) => boolean {
  const now = useLoad(['now'], (options) => serviceNow(session, options)).answer?.value
  return ({ status, approveBy, shipBy }) =>
    now !== undefined &&
    (status === 'pending' || status === 'approved') &&
    isDue(Date.parse(status === 'pending' ? approveBy : shipBy), now)
}
