import type { Ledgers } from '../../contract/ledgers.js'
import { FORMAT } from '../../store/format/envelope.js'
import { fingerprint } from '../../store/format/fingerprint.js'
import type { StoreSettings } from '../../store/repository.js'
import type { Queue } from '../../store/write/queue.js'
import type { Result, Task } from '../tasks/task.js'

export type TaskQueue = Queue<Task, Result>

/** Raise it when a task or a result gains a field that the release before would ignore. */
const TASK_FORMAT = 1

const known = new WeakMap<Ledgers, string>()

/** Two releases, or two configurations, run side by side during a deployment. Neither may decide the other's tasks. */
export function termsOf({ ledgers }: StoreSettings): string {
  const terms = known.get(ledgers) ?? fingerprint([FORMAT, TASK_FORMAT, ledgers]).slice(0, 8)
  known.set(ledgers, terms)
  return terms
}

/** No commit has room for more tasks that write: each takes at least two items. */
export const MOST_TASKS = 49
