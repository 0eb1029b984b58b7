import { type Answer, distance, type Page } from '../../store/format/queue-items.js'
import type { Waiting } from '../../store/write/queue.js'
import { Job } from '../loop/job.js'
import type { Plan } from '../loop/plan.js'
import type { Result, Task } from '../tasks/task.js'

/** A ticket that this leader can run. */
export class Entrant {
  readonly jobs: readonly Job[]

  constructor(
    readonly position: string,
    tasks: readonly Task[],
  ) {
    this.jobs = tasks.map((task) => new Job(task))
  }

  get names(): string[] {
    return [...new Set(this.jobs.flatMap(({ names }) => names))]
  }
}

const NO_RESULTS: Answer<Result> = { results: [], written: [] }

/** The tickets that a leader takes in for one page, and what that page says to each. */
export class Intake {
  readonly entrants: Entrant[] = []
  /** No task is decided at a time before its caller asked. */
  readonly earliest: number = 0
  /** When the first of their callers gives up. */
  readonly until: number = Number.POSITIVE_INFINITY
  /** Tickets whose callers have stopped waiting. */
  readonly #late = new Set<string>()

  constructor(
    private readonly waiting: readonly Waiting<Task>[],
    { terms, now, mostTasks }: { terms: string; now: number; mostTasks: number },
  ) {
    let tasks = 0
    for (const { position, ticket } of waiting) {
      if (tasks >= mostTasks) break
      if (ticket?.terms !== terms) continue
      if (ticket.until <= now) this.#late.add(position)
      else {
        this.entrants.push(new Entrant(position, ticket.tasks))
        tasks += ticket.tasks.length
        this.until = Math.min(this.until, ticket.until)
        this.earliest = Math.max(this.earliest, ticket.at)
      }
    }
  }

  /** The page for a plan of the first `planned` jobs of these entrants, unless it has no results. */
  pageOf(
    entrants: readonly Entrant[],
    { results, written }: Plan,
    planned: number,
    mayStay: boolean,
  ): Page<Result> | undefined {
    const answered = new Map<string, Answer<Result>>()
    let from = 0
    for (const { position, jobs } of entrants) {
      if (from >= results.length) break
      const to = from + jobs.length
      const items = new Map(written.slice(from, to).flatMap((each) => each.map((item) => [item.join(), item] as const)))
      answered.set(position, { results: results.slice(from, to), written: [...items.values()] })
      from = to
    }
    const through = [...answered.keys()].at(-1)
    if (through === undefined) return undefined

    const later = this.waiting.filter(({ position }) => position > through).slice(0, answered.size)
    const [next, furthest] = [later[0]?.position, later.at(-1)?.position]
    const reach = furthest && (distance(through, furthest) * answered.size) / later.length
    return {
      through,
      answers: this.#answersThrough(through, answered),
      next,
      reach: reach || undefined,
      stays: mayStay && next !== undefined,
      room: results.length < planned ? results.length : undefined,
    }
  }

  /** The page that tells all of them to try by themselves. */
  handBack(): Page<Result> {
    const through = (this.entrants.at(-1) ?? this.waiting.at(-1))?.position as string
    return { through, answers: this.#answersThrough(through, new Map()) }
  }

  /** A ticket that was left out, being to blame or another release's, would only be left out again. */
  #answersThrough(through: string, answered: ReadonlyMap<string, Answer<Result>>): Page<Result>['answers'] {
    const covered = this.waiting.filter(({ position }) => position <= through && !this.#late.has(position))
    return new Map(covered.map(({ position }) => [position, answered.get(position) ?? NO_RESULTS]))
  }
}
