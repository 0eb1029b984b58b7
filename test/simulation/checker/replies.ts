import { keyName, timeOf, walletName } from '../model/books.js'
import { perform, scopeOf } from '../model/model.js'
import type { Reply } from '../model/reply.js'
import { startOf } from '../model/zones.js'
import { type Call, type History, type Job, same } from './history.js'
import { checkTooWide, saysTooWide } from './width.js'

const CAVEAT = 'heldIncludesLapsed'

const withoutCaveat = (body) => JSON.parse(JSON.stringify(body, (name, value) => (name === CAVEAT ? undefined : value)))
const hasCaveat = (body) =>
  Boolean(body[CAVEAT] || body.wallet?.[CAVEAT] || body.results?.some((each) => hasCaveat(each.body)))

/** Whether the first wallet that was decided on, whose figures a reply shows, still counted lapsed holds. */
export const countedLapsed = (history: History, call: Call, { consulted: [own] }, now: number): boolean =>
  Boolean(own) && history.counted(call, own.wallet, now).length > 0

export function agrees(model: Reply, { status, body, replayed }: Reply): boolean {
  if (model.status !== status || (replayed !== undefined && replayed !== Boolean(model.replayed))) return false
  if (status >= 400) return Object.keys(model.body).every((at) => same(model.body[at], body[at]))
  return same(model.body, hasCaveat(body) ? withoutCaveat(body) : body)
}

// A refusal that names a wallet is about a payee.
const hasFigures = ({ intent }: Job, { body }: Reply) =>
  Boolean(intent.wallet && (body.code ? body.available && !body.wallet : body.wallet))

const isSilent = (job: Job, reply: Reply) => hasFigures(job, reply) && !hasCaveat(reply.body)

/** A command's figures are those that a read would give, unless it says otherwise, and it says so only past the limit. */
function checkCaveat(history: History, call: Call, job: Job, reply: Reply, countsLapsed: boolean): void {
  const [{ intent }, { body }] = [job, reply]
  if (!hasFigures(job, reply)) return
  if (countsLapsed && !hasCaveat(body))
    throw history.violation(call, 'counted lapsed holds in silence', { intent, body })
  if (!hasCaveat(body)) return
  history.weather.count('replies that said they count lapsed holds')
  if (!history.hadManyLapsed(call, { ledger: intent.ledger, id: intent.wallet })) {
    throw history.violation(call, 'left lapsed holds unrecorded below the limit', { intent, body })
  }
}

/** Finds the first step, from `from` on, at which the model writes nothing and gives a reply that `accepts` takes. */
export function momentOf(history: History, call: Call, job: Job, accepts, { from = 0, said = undefined } = {}) {
  const [earliest, latest] = history.timesOf(call)
  // A later time only calls for more to be recorded first, unless the reply shows what time it was.
  const now = said >= earliest && said <= latest ? said : earliest
  const replies = []
  const scope = scopeOf(history.books.at(), job.intent)
  // An answer that rests on an order alone is a read of that order, whatever has since happened in its wallets.
  const ofOrder = job.intent.id === undefined ? [] : history.moments(call, scope.slice(0, 1), from)
  for (const moment of [...history.moments(call, scope, from), ...ofOrder]) {
    const reply = perform(moment, job, now)
    if (moment.consulted.length > 0 && ofOrder.includes(moment)) continue
    const lapsed = history.unrecorded(call, moment, now)
    const countsLapsed = countedLapsed(history, call, moment, now)
    if (moment.writes.size === 0 && !lapsed && accepts(reply, countsLapsed))
      return { step: moment.step, reply, countsLapsed }
    replies.push(lapsed ? `first record that ${lapsed} lapsed` : (reply.body.code ?? reply))
  }
  return { replies }
}

const hasOrderSteps = ({ commands = [] }) => commands.some(({ id }) => id)

/** A replay acknowledges the first write anew, to a caller who may not have heard of it. */
function acknowledgeReplay(history: History, intent): void {
  if (hasOrderSteps(intent)) history.weather.count('atomic batches with order steps, replayed')
  for (const command of (intent.commands ?? [intent]).filter(({ key }) => key)) {
    const [{ step, value }] = history.books.states.get(keyName(command.ledger, command.wallet, command.key))
    const changed = scopeOf(history.books.at(), command).filter((name) =>
      history.books.states.get(name)?.some((state) => state.step === step),
    )
    if (value.reply.body.entry) history.acknowledge(changed, step)
  }
}

/** A budget may have turned during the call. */
function lastMidnight(history: History, call: Call, intent, { body }: Reply): number {
  const { books } = history
  const ledger = body.ledger ?? (intent.commands?.[body.index] ?? intent).ledger
  return startOf(books.dayIn(ledger, history.timesOf(call)[1]), books.zones[ledger])
}

/** Credit that an atomic batch frees or refunds is written off if its deadline passed during the call. */
function heldDeadlines(history: History, call: Call, intent): number[] {
  if (intent.op !== 'atomic') return []
  const [earliest, latest] = history.timesOf(call)
  const moment = history.books.at()
  const deadlines = scopeOf(moment, intent).flatMap((name) => [...(moment.get(name)?.everHeld ?? [])])
  return deadlines.filter((time) => time > earliest && time <= latest)
}

/** Gives the step that the reply is true of. */
function checkReply(history: History, call: Call, job: Job, reply: Reply, from: number): number {
  const at = call.applied.findIndex((done) => done.job.intent === job.intent && agrees(done.reply, reply))
  if (at >= 0) {
    const [{ step, names, countsLapsed }] = call.applied.splice(at, 1)
    checkCaveat(history, call, job, reply, countsLapsed)
    if (step < from && reply.body.entry)
      throw history.violation(call, 'applied a batch out of order', { asked: job.intent })
    history.acknowledge(names, step)
    return Math.max(from, step)
  }

  if (saysTooWide(reply)) {
    checkTooWide(history, call, job)
    return from
  }

  // An atomic batch's refusal can show a hold as its own earlier commands would have left it.
  const said = timeOf(reply.body.now ?? (job.intent.op === 'atomic' ? reply.body.hold?.updatedAt : undefined))
  // Two moments can have the same figures, though only the later has recorded its lapsed holds.
  const accepts = (model: Reply, countsLapsed: boolean) =>
    agrees(model, reply) && (model.replayed || !countsLapsed || !isSilent(job, reply))
  let found = momentOf(history, call, job, accepts, { from, said })
  if (found.replies && reply.body.code === 'BUDGET_EXCEEDED')
    found = momentOf(history, call, job, accepts, { from, said: lastMidnight(history, call, job.intent, reply) })
  for (const deadline of found.replies ? heldDeadlines(history, call, job.intent) : []) {
    if (found.replies) found = momentOf(history, call, job, accepts, { from, said: deadline })
  }
  if (found.replies) {
    const evidence = { asked: job.intent, reply, model: found.replies }
    const scope = scopeOf(history.books.at(), job.intent)
    throw history.violation(call, 'gave a reply that was true at no moment of the request', evidence, scope)
  }
  if (found.reply.body.code === 'IDEMPOTENCY_CONFLICT' && hasOrderSteps(job.intent))
    history.weather.count('atomic batches with order steps, repeated in part')
  if (found.reply.replayed) acknowledgeReplay(history, job.intent)
  else checkCaveat(history, call, job, reply, found.countsLapsed)
  return found.step
}

/** There is one reply for each job. After a 503 the job may still land, and after anything else it may not. */
export function checkReplies(history: History, call: Call, replies: Reply[]): void {
  const reached = new Map<string, number>()
  const unknown: Job[] = []
  for (const [at, job] of call.jobs.entries()) {
    const { ledger, wallet } = job.intent
    const name = walletName(ledger, wallet)
    history.weather.count(`reply ${replies[at].body.code ?? replies[at].status}`)
    if (replies[at].status === 503) {
      unknown.push(job)
    } else if (unknown.some(({ intent }) => intent.ledger === ledger && intent.wallet === wallet)) {
      throw history.violation(call, 'went on with a wallet after a command whose outcome is unknown')
    } else {
      reached.set(name, checkReply(history, call, job, replies[at], reached.get(name) ?? 0))
    }
  }

  const isUnknown = (job: Job) => unknown.some(({ intent }) => intent === job.intent)
  const untold = call.applied.find(({ job }) => call.jobs.includes(job) && !isUnknown(job))
  if (untold) throw history.violation(call, 'applied a command and answered otherwise', { asked: untold.job.intent })
  call.pending = call.pending.filter(isUnknown)
}
