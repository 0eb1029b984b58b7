import { Draft } from '../store/draft.js'
import type { Session } from '../store/session.js'
import { watchForCommit } from '../store/watch.js'
import type { Task } from './task.js'

/**
 * The longest pause after each lost commit, in milliseconds. One loss is usually a chance meeting, and the pause is
 * about a commit. A second means a crowd, so the request goes to the back. From there its pauses shorten, where
 * exponential back-off would lengthen them, so that those who have waited longest try most often.
 */
const PAUSES_MS = [30, 300, 300, 200, 120]

/** Waits for a good moment to try `task` again, after `lost` failed to commit. */
export async function awaitTurn(session: Session, lost: Draft, task: Task<unknown>, losses: number): Promise<void> {
  const longest = PAUSES_MS[Math.min(losses, PAUSES_MS.length) - 1] as number
  await session.patience.wait(longest, `Lost ${losses} commits in a row`)

  // A task that can't be prepared has its answer already, and nothing to wait for.
  const wallets = losses > 1 ? await task.prepare(new Draft(session)).catch(() => []) : []
  lost.forget('wallet')
  await watchForCommit(session, wallets)
}
