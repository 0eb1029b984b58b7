import { formatAmount, type Hold, type Ledger, type Snapshot } from '../../../../shared/client/index.js'
import { findLedger, NEVER_WRITTEN, openApi } from '../open-api.js'
import type { TargetFlags } from '../target.js'
import { columns, counted, print } from '../terminal.js'

export interface ExplainFlags extends TargetFlags {
  all?: boolean
  json?: boolean
}

const heldBy = (holds: readonly Hold[]) => holds.reduce((sum, hold) => sum + hold.remaining, 0n)

const endOf = ({ order, expiresAt }: Hold) => (order ? `with order ${order}` : (expiresAt ?? 'never'))

function linesOf({ asOf, wallet, holds }: Snapshot, ledger: Ledger, all: boolean | undefined): string[] {
  const show = (amount: bigint) => formatAmount(amount, ledger)
  const lines = [
    `${wallet.ledger}/${wallet.id} has ${show(wallet.available)} ${ledger.unit} available (version ${wallet.version}, at ${asOf}).`,
    '',
    ...columns(
      [
        ['  balance', show(wallet.balance)],
        ['+ credit limit', show(wallet.creditLimit)],
        ['- held', show(wallet.held)],
        ['- owed', show(wallet.owed)],
        ['= available', show(wallet.available)],
      ],
      [1],
    ),
  ]
  if (wallet.version === 0) lines.push('', NEVER_WRITTEN)
  if (wallet.frozen) lines.push('', 'It is frozen, so it refuses holds, debits, transfers and approvals.')
  if (wallet.owed > 0n) lines.push('', 'What is owed is collected as soon as funds are free.')
  if (wallet.expiring) {
    const lots = wallet.expiring.map(({ available, expiresAt }) => [`  ${show(available)}`, `at ${expiresAt}`])
    lines.push(
      '',
      "Of what is available, this expires unless it is used. It is spent first, and can't be moved or cashed:",
      ...columns(lots, [0]),
    )
  }
  if (holds.length === 0) return lines

  const rows = holds.map((hold) => [
    hold.ref,
    show(hold.remaining),
    show(hold.amount),
    hold.actor ?? '',
    hold.createdAt,
    endOf(hold),
    hold.reason ?? '',
  ])
  const heading = ['ref', 'remaining', 'of', 'placed by', 'placed at', 'ends', 'reason']
  lines.push('', `${counted(holds.length, 'active hold')}:`, ...columns([heading, ...rows], [1, 2]))

  const unlisted = wallet.held - heldBy(holds)
  if (unlisted === 0n) return lines
  const note = all
    ? `These add up to ${show(heldBy(holds))}, because the wallet changed while they were being listed.`
    : `Further holds have the other ${show(unlisted)}. Pass --all to list them.`
  return [...lines, '', note]
}

export async function explain(ledgerName: string, id: string, flags: ExplainFlags): Promise<void> {
  const client = await openApi(flags)
  const ledger = await findLedger(client, ledgerName)
  const wallet = client.wallet(ledger.name, id)
  let snapshot = await wallet.snapshot()
  if (snapshot.truncated && flags.all) {
    snapshot = { ...snapshot, holds: await wallet.holds({ limit: 1000 }).toArray(), truncated: false }
  }
  const { unit, exponent } = ledger
  await print(flags, { unit, exponent, ...snapshot }, () => linesOf(snapshot, ledger, flags.all))
}
