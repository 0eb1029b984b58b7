import { CliError, EXIT } from './errors.js'

/** `--ledger`, for the verbs that learn which ledgers there are only by scanning the table. */
export function ledgerFilter(wanted: string | undefined) {
  const met = new Set<string>()
  return {
    isWanted(ledger: string): boolean {
      met.add(ledger)
      return ledger === (wanted ?? ledger)
    },
    /** A mistyped ledger must not pass for an empty one. */
    checkMet(): void {
      if (wanted === undefined || met.has(wanted)) return
      const others = [...met].sort().join(', ') || 'none'
      throw new CliError(`The ledger "${wanted}" has no entries. Those that have are: ${others}.`, EXIT.usage)
    },
  }
}
