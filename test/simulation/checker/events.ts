import { type Call, type History, same } from './history.js'
import { agrees, momentOf } from './replies.js'

/** What consumers deduplicate on. */
export const eventName = (type: string, { wallet, seq, id, version }) =>
  wallet ? `${type} ${wallet.ledger}/${wallet.id} #${seq}` : `${type} ${id} #${version}`

export function checkPublished(history: History, call: Call, type: string, { schemaVersion, ...detail }): void {
  if (type === 'command.refused') return void call.refusals.push(detail)

  const name = eventName(type, detail)
  if (schemaVersion !== 1 || !same(history.events.get(name), detail)) {
    throw history.violation(call, 'published what was never committed', { detail, model: history.events.get(name) })
  }
  history.unpublished.delete(name)
}

/** A message leaves the queue only once it is applied, has nothing to do, or has had its refusal published. */
export function checkMessages(history: History, call: Call, areDone: boolean[]): void {
  const check = (job, accepts) => {
    const { replies } = momentOf(history, call, job, accepts)
    if (!replies) return
    const evidence = { asked: job.intent, published: call.refusals, model: replies }
    throw history.violation(call, 'dealt with a message as it should have at no moment', evidence)
  }

  for (const { command, problem } of call.refusals) {
    const job = call.jobs.find(({ intent }) => same(intent, command))
    check(job, (reply) => problem.code !== 'HOLD_NOT_FOUND' && agrees(reply, { status: problem.status, body: problem }))
  }
  for (const job of call.jobs.filter((_, at) => areDone[at])) {
    if (call.applied.some((done) => same(done.job, job))) continue
    if (call.refusals.some(({ command }) => same(command, job.intent))) continue
    const needless = { finish: 'ORDER_NOT_FOUND', release: 'HOLD_EXPIRED' }[job.intent.op]
    check(job, ({ status, body }) => status === 200 || body.code === needless)
  }
  const failed = call.jobs.filter((_, at) => !areDone[at])
  call.pending = call.pending.filter((job) => failed.some((each) => same(each, job)))
}
