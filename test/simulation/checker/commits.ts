import { eventsOf } from '../../../functions/publish-events/handler.js'
import type { Commit } from '../cloud/database.js'
import { holdName, keyName, type Moment, orderName, periodName, timeOf, walletName } from '../model/books.js'
import { expire, soonestFirst, writeOff } from '../model/entries.js'
import { perform, scopeOf } from '../model/model.js'
import { showOrder } from '../model/order-record.js'
import { heldUnits, lastingIn } from '../model/units.js'
import { eventName } from './events.js'
import { type Call, type History, same } from './history.js'
import type { Owned } from './queues.js'
import { countedLapsed } from './replies.js'

const nameOfEntry = ({ wallet }) => walletName(wallet.ledger, wallet.id)

const LAPSES = ['hold.expired', 'wallet.expired']

/** What a commit wrote that has yet to be explained. */
class Written {
  /** Each wallet's entries, in order. */
  readonly entries = new Map<string, object[]>()
  /** Orders, periods and keys. */
  readonly others = new Map<string, object>()
  /** Wallets and holds, which follow from the entries. */
  readonly states = new Set<string>()
  readonly times = new Set<number>()
  readonly summary: string[] = []

  constructor(history: History, { puts }: Commit) {
    for (const { item, isNew, visibleAt } of puts) {
      const [kind, first, id, key] = item.pk.split('#')
      if (kind === 'wallet') this.states.add(walletName(first, id))
      if (kind === 'hold') this.states.add(holdName(first, id, item.sk))
      if (kind === 'open' && isNew) {
        const { version } = history.books.at().wallet(first, id)
        history.rows.set(holdName(first, id, item.sk.split('#')[1]), { visibleAt, version })
      }
      if (kind === 'key') this.others.set(keyName(first, id, key), JSON.parse(item.data))
      if (kind === 'period') {
        const period = JSON.parse(item.data)
        this.others.set(periodName(first), period)
        this.times.add(period.updatedAt)
      }
      if (kind !== 'entry' && kind !== 'order') continue

      const { detailType, detail } = eventsOf(item).at(-1)
      const { schemaVersion: _, ...shown } = detail
      this.times.add(timeOf(shown.at ?? shown.updatedAt))
      this.summary.push([eventName(detailType, shown), shown.hold?.ref].filter(Boolean).join(' '))
      if (kind === 'order') this.others.set(orderName(first), shown)
      else this.entries.set(nameOfEntry(shown), [...(this.entries.get(nameOfEntry(shown)) ?? []), shown])
    }
  }

  /** A wallet's next entry that someone asked for. */
  nextAsked(wallet: string) {
    return this.entries.get(wallet)?.find(({ type }) => !LAPSES.includes(type) && type !== 'wallet.collected')
  }

  /** The earliest version of a wallet at which a command that changed nothing used its key, leaving out those in `own`. */
  firstIdleKey(wallet: string, own?: ReadonlyMap<string, unknown>): number {
    const [entry] = this.entries.get(wallet) ?? []
    const prefix = entry && keyName(entry.wallet.ledger, entry.wallet.id, '')
    const keys = [...(entry ? this.others : [])].filter(
      ([name, key]) => name.startsWith(prefix) && !key.seq && !own?.has(name),
    )
    return Math.min(...keys.map(([, key]) => key.wallet.version))
  }

  /** Crosses off what the model wrote, if the commit has just that next. */
  take({ entries, writes }: Moment): boolean {
    const taken = new Map<string, number>()
    for (const entry of entries) {
      const at = taken.get(nameOfEntry(entry)) ?? 0
      if (!same(entry, this.entries.get(nameOfEntry(entry))?.[at])) return false
      if (entry.seq > this.firstIdleKey(nameOfEntry(entry), writes)) return false
      taken.set(nameOfEntry(entry), at + 1)
    }
    for (const [name, value] of writes) {
      const stored = this.others.get(name)
      if (!stored && !this.states.has(name)) return false
      if (name.startsWith('order') && !same(showOrder(value), stored)) return false
      if (name.startsWith('period') && value.closedThrough !== stored.closedThrough) return false
      if (name.startsWith('key') && !stored.seq && stored.wallet.version !== value.reply.body.wallet.version)
        return false
    }
    for (const [name, count] of taken) this.entries.get(name).splice(0, count)
    for (const name of writes.keys()) this.others.delete(name)
    return writes.size > 0
  }
}

/**
 * Runs when the table accepts a commit. The model must write exactly the same for `jobs`, which their callers
 * haven't yet done or answered, or for what the service does by itself.
 */
export function checkCommit(history: History, call: Call, commit: Commit, jobs: Owned[]): void {
  const { books } = history
  const written = new Written(history, commit)
  const names = new Set([...written.states, ...written.others.keys()])
  const fail = (complaint: string, evidence?: object) => history.violation(call, complaint, evidence, [...names])
  const shows = Math.round(commit.visibleAt - history.scheduler.now)
  history.note(call, 'commits', names, `(shows in ${shows} ms)`, written.summary.join(', '))
  history.unsettled.push({ before: books.step, names, visibleAt: commit.visibleAt })

  const [earliest, latest] = history.timesOf(call)
  // A commit of keys alone shows no time, but wasn't decided before that of their wallets.
  const untimed = Math.max(earliest, ...[...written.others.values()].map((key) => key.wallet?.at ?? 0))
  const [now = untimed, another] = written.times
  if (another) throw fail('wrote two times in one commit')
  if (now < earliest || now > latest) throw fail('wrote a time that its clock never showed', { now, earliest, latest })
  for (const name of written.times.size > 0 ? names : []) {
    const before = books.at().get(name)
    if ((before?.at ?? timeOf(before?.updatedAt)) > now) throw fail(`took the time of ${name} back`)
  }
  history.latest = Math.max(history.latest, now)

  const explained = new Set<string>()
  const accept = (moment: Moment): number => {
    const expect = (type: string, detail: object) => {
      history.events.set(eventName(type, detail), detail)
      history.unpublished.add(eventName(type, detail))
    }
    for (const entry of moment.entries) {
      if (entry.seq === 1) expect('wallet.created', entry)
      expect(entry.type, entry)
    }
    for (const [name, value] of moment.writes) {
      explained.add(name)
      if (name.startsWith('order')) for (const [type, shown] of value.own.events) expect(type, shown)
    }
    return books.apply(moment)
  }

  const takeExpiry = ({ wallet: id, hold }): boolean => {
    const moment = books.at()
    const wallet = moment.wallet(id.ledger, id.id)
    if (hold) expire(moment, wallet, hold.ref, now)
    else writeOff(moment, wallet, now)
    if (!written.take(moment)) return false

    // With a debt to pay, which funds are left depends on the order.
    if (hold && heldUnits(wallet).length > 0 && (wallet.owed > 0 || lastingIn(wallet) < 0)) {
      const [first] = soonestFirst([...history.counted(call, wallet, now), wallet.open.get(hold.ref)])
      if (first.ref !== hold.ref) throw fail(`recorded the expiry of ${hold.ref} before that of ${first.ref}`)
    }
    accept(moment)
    return true
  }

  const takeExpiries = (name: string, through = Number.POSITIVE_INFINITY) => {
    for (const entries = written.entries.get(name); LAPSES.includes(entries?.[0]?.type); ) {
      const [first, next] = entries
      if (first.seq > through) return
      // A hold's expiry begins by writing off what was due before it.
      const leadsIn = !first.hold && next?.type === 'hold.expired' && next.seq <= through
      if (!(leadsIn && takeExpiry(next)) && !takeExpiry(first)) throw fail('recorded a wrong expiry', { stored: first })
    }
  }

  let nearest: object | undefined
  const take = ({ owner, job }: Owned): boolean => {
    const { op, id, ledger, wallet, key, reason } = job.intent
    const scope = scopeOf(books.at(), job.intent)
    const isCommand = op !== 'atomic' && op !== 'period' && id === undefined
    // Each command has a reason of its own. One with a key and nothing to change leaves the key alone.
    const receipt = isCommand && key ? written.others.get(keyName(ledger, wallet, key)) : undefined
    const idleAt = receipt && !receipt.seq ? receipt.wallet.version : undefined
    const isNext = isCommand
      ? idleAt !== undefined || written.nextAsked(scope[0])?.reason === reason
      : scope.some((name) => written.others.has(name))
    if (!isNext) return false

    for (const name of idleAt === undefined ? scope : scope.slice(0, 1))
      takeExpiries(name, idleAt ?? written.firstIdleKey(name))
    const moment = books.at()
    const reply = perform(moment, job, now)
    if (!written.take(moment)) {
      nearest ??= { asked: job.intent, reply }
      return false
    }
    const lapsed = history.unrecorded(call, moment, now)
    if (lapsed) throw fail(`went ahead without recording that ${lapsed} had lapsed`, { asked: job.intent })
    const countsLapsed = countedLapsed(history, call, moment, now)
    owner.pending = owner.pending.filter((each) => each !== job)
    owner.applied.push({ job, reply, countsLapsed, step: accept(moment), names: [...moment.writes.keys()] })
    return true
  }

  const orders = [...written.others].filter(([name]) => name.startsWith('order'))
  const own = orders
    .filter(([, order]) => order.updatedBy === 'earmark')
    .flatMap(([, { id }]) => ['settleNext', 'overdue'].map((op) => ({ intent: { op, id }, actor: 'earmark' })))
  let left = jobs
  let ownLeft = own.map((job) => ({ owner: call, job }))
  // The service's own work is placed as early as it fits, since a refusal later in the commit may rest on it.
  const takeOwn = () => {
    ownLeft = ownLeft.filter((each) => !take(each))
  }
  for (let step = -1; step !== books.step; ) {
    step = books.step
    left = left.filter((each) => {
      if (each.job.intent.op !== 'finish') takeOwn()
      if (take(each)) return false
      // A refusal writes nothing, but follows the expiries in all its wallets, and comes before the next job's entries.
      for (const name of scopeOf(books.at(), each.job.intent)) takeExpiries(name, written.firstIdleKey(name))
      return true
    })
    takeOwn()
  }
  for (const name of written.entries.keys()) takeExpiries(name)

  const stored = [...written.entries.values()].flat()[0] ?? [...written.others][0]
  if (stored) throw fail('committed what the model would not', { stored, model: nearest })
  const stray = [...written.states].find((name) => !explained.has(name))
  if (stray) throw fail(`wrote ${stray} with no entry for it`)
}
