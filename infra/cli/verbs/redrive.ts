import type { DeadLetters } from '../dead-letters.js'
import { CliError, EXIT } from '../errors.js'
import { callLocal } from '../http.js'
import { deploymentOf, findTarget, type Target, type TargetFlags } from '../target.js'
import { counted, print, withProgress } from '../terminal.js'

export interface RedriveFlags extends TargetFlags {
  dryRun?: boolean
  json?: boolean
}

async function lettersOf(target: Target): Promise<DeadLetters> {
  if (!target.isLocal) return (await import('../dead-letters.js')).deployedLetters(deploymentOf(target))
  return {
    count: async () => (await callLocal<{ data: unknown[] }>(target, 'dead-letters')).data.length,
    move: async () => ({ ...(await callLocal<{ moved: number }>(target, 'redrive', {})), left: 0 }),
  }
}

export async function redrive(flags: RedriveFlags): Promise<void> {
  const letters = await lettersOf(findTarget(flags))
  if (flags.dryRun) {
    const left = await letters.count()
    return print(flags, { moved: 0, left }, () => [`Would move ${counted(left, 'dead letter')}.`])
  }

  const movedSoFar = (count: number) => `Moved ${counted(count, 'dead letter')} back to the receivers' queue.`
  const { moved, left } = await withProgress((update) => letters.move((count) => update(movedSoFar(count))))
  await print(flags, { moved, left }, () => [movedSoFar(moved)])
  if (left > 0) {
    const advice = 'Read them in the dead-letter queue, send their commands through the API, and delete them.'
    throw new CliError(`${counted(left, 'dead letter')} had no receiver to go to. ${advice}`, EXIT.failed)
  }
}
