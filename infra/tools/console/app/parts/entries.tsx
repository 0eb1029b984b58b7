import { useContext } from 'preact/hooks'
import type { Entry, Wallet } from '../../../../../shared/client/index.js'
import { isLong, show, type Unit } from '../units.js'
import { isBackdated } from './backdated.js'
import { linkFacts } from './entry-links.js'
import { freedBy } from './freed.js'
import { WalletLink } from './links.js'
import { noteFacts } from './notes.js'
import { nameOf } from './payee.js'
import { type Fact, Facts } from './text.js'
import { Time, TimeZone } from './time.js'

interface Props {
  readonly unit: Unit
  /** The lab's wallet isn't a real one, so its entries link nowhere. */
  readonly linked?: boolean
  /** For entries of several wallets. */
  readonly namesWallet?: boolean
}

const settingsOf = ({ creditLimit, frozen, attributes }: Wallet, unit: Unit): Fact[] => [
  ['Credit limit', show(creditLimit, unit)],
  ['Frozen', frozen ? 'yes' : 'no'],
  ...Object.entries(attributes),
]

function Row({ entry, unit, linked, namesWallet }: Props & { entry: Entry }) {
  const { wallet, hold, legs, payees = [] } = entry
  const timeZone = useContext(TimeZone)
  const freed = freedBy(entry)
  return (
    <tr>
      <td class="seq muted">{entry.seq}</td>
      <td class="what">
        <b>{entry.type}</b>{' '}
        <span class="muted">
          <Time iso={entry.at} />
        </span>
        <Facts
          facts={[
            ['Wallet', namesWallet && <WalletLink ledger={wallet.ledger} id={wallet.id} />],
            ...(linked ? linkFacts(entry) : [['Hold', hold?.ref] as const]),
            ['Freed', freed > 0n && show(freed, unit)],
            ...payees.map((payee): Fact => [`Share of ${nameOf(payee)}`, show(payee.amount, unit)]),
            ['Expires', entry.expiresAt && <Time iso={entry.expiresAt} />],
            ...(entry.type === 'wallet.updated' ? settingsOf(wallet, unit) : []),
            ['By', entry.actor],
            ['Booked on', isBackdated(entry, timeZone) && entry.bookedOn],
            ...noteFacts(entry),
          ]}
        />
      </td>
      <td class="legs">
        {legs?.map(({ account, side, amount }) => (
          <div key={`${side} ${account}`}>
            <span>
              <span class="muted">{side}</span> {account}
            </span>{' '}
            <span class="number">{show(amount, unit)}</span>
          </div>
        )) ?? <span class="muted">No money moved</span>}
      </td>
      <td class="number" data-name="Amount">
        <b>{show(entry.amount, unit)}</b>
      </td>
      <td class="number" data-name="Balance">
        {show(wallet.balance, unit)}
      </td>
      <td class="number" data-name="Held">
        {show(wallet.held, unit)}
      </td>
      <td class="number" data-name="Available">
        {show(wallet.available, unit)}
      </td>
    </tr>
  )
}

const hasLong = ({ amount, wallet }: Entry, unit: Unit) =>
  [amount, wallet.balance, wallet.held, wallet.available].some((each) => isLong(each, unit))

export const Entries = ({ entries, ...props }: Props & { entries: readonly Entry[] }) => (
  <table class={entries.some((entry) => hasLong(entry, props.unit)) ? 'entries long' : 'entries'}>
    <thead>
      <tr>
        <th>#</th>
        <th>Entry</th>
        <th>Legs</th>
        {['Amount', 'Balance', 'Held', 'Available'].map((name) => (
          <th key={name} class="number">
            {name}
          </th>
        ))}
      </tr>
    </thead>
    <tbody>
      {entries.map((entry) => (
        <Row key={`${entry.wallet.id} ${entry.seq}`} entry={entry} {...props} />
      ))}
    </tbody>
  </table>
)
