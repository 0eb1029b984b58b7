import { type Client, createClient, type WalletClient } from '../../../shared/client/client.js'
import type { Ledger } from '../../../shared/client/types.js'
import { accessTo } from './access.js'
import { CliError, EXIT } from './errors.js'
import { findTarget, type TargetFlags } from './target.js'

export const NEVER_WRITTEN = 'This wallet has never been written. Check its id: case matters.'

interface Use {
  readonly scopes?: readonly string[]
  readonly retries?: number
}

/** Someone is waiting for the answer, and can ask again. */
const LOOKING_UP: Use = { retries: 2 }

export async function openApi(flags: TargetFlags, { scopes, retries }: Use = LOOKING_UP): Promise<Client> {
  const target = findTarget(flags)
  return createClient({ url: target.apiUrl, ...(await accessTo(target, flags, scopes)), retries })
}

export function ledgerAmong(ledgers: readonly Ledger[], name: string): Ledger {
  const ledger = ledgers.find((each) => each.name === name)
  if (ledger) return ledger
  const names = ledgers.map((each) => each.name).join(', ') || 'none'
  throw new CliError(`There is no ledger "${name}" that this token can read. Use one of: ${names}.`, EXIT.usage)
}

export const findLedger = async (client: Client, name: string): Promise<Ledger> =>
  ledgerAmong(await client.ledgers().toArray(), name)

/** The service's clock, which any snapshot shows. A runtime started with --manual has a time of its own. */
export const timeAt = async (wallet: WalletClient): Promise<number> => Date.parse((await wallet.snapshot()).asOf)
