import { CliError, EXIT } from './errors.js'

export function checkDays({ from, through }: { from?: string; through?: string }): void {
  if (from === undefined || through === undefined || from <= through) return
  throw new CliError(`--from ${from} is after --through ${through}. Swap them.`, EXIT.usage)
}
