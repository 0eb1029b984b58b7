import type { Command, CommandOf } from '../../../../../shared/wallets/command.js'
import type { Unit } from '../units.js'
import { closeBooks, emptySandbox, type Move, play, type Sandbox, send, sweep, waitUntil } from './sandbox.js'

export const DOLLARS: Unit = { unit: 'USD', exponent: 2 }

const YESTERDAY = '2030-02-28'
const OPENING = Date.parse('2030-03-01T09:00:00Z')
const DEADLINE = Date.parse('2030-03-01T10:00:00Z')
const LATE = DEADLINE + 5 * 60_000

const wallet = { ledger: 'usd', wallet: 'ada' }
const onHold = { ...wallet, ref: 'order-1' }
const part = (key: string, amount: bigint, more?: Partial<CommandOf<'capture'>>): Command => ({
  op: 'capture',
  ...onHold,
  key,
  amount,
  final: false,
  ...more,
})

const reserve = send({ op: 'hold', ...onHold, amount: 30000n, expiresAt: DEADLINE, reason: 'Two parcels' })
const firstParcel = send(part('parcel-1', 12000n))
const secondParcel = send(part('parcel-2', 10000n))

const opened = play(emptySandbox({ ledger: 'usd', id: 'ada' }, OPENING), [
  send({ op: 'credit', ...wallet, key: 'top-up', amount: 97600n }),
])
const reserved = play(opened, [reserve])
const captured = play(reserved, [firstParcel])

export const TERMS = {
  Ref: 'The name that the shop gives a hold. This one’s is order-1.',
  Key: 'An idempotency key: a name that the shop gives one command, so that Earmark knows a repeat of it.',
  Sweeper: 'A job that runs each minute and writes down the expiries that have come due.',
}

export interface Choice {
  readonly label: string
  readonly move: Move
  /** Whether it is no longer on offer. */
  readonly isOver?: (sandbox: Sandbox) => boolean
}

export interface Step {
  readonly name: string
  readonly title: string
  readonly text: readonly string[]
  /** The words that it uses and a newcomer may not know. */
  readonly terms: readonly (keyof typeof TERMS)[]
  readonly start: Sandbox
  readonly choices: readonly Choice[]
  /** Each choice is tried from the step's start, so that they can be compared. */
  readonly alternatives?: boolean
}

const clockTo = (label: string, at: number): Choice => ({ label, move: waitUntil(at), isOver: ({ now }) => now >= at })

/** The parcel is paid for once. Another try would be refused for its key, which is not this step's lesson. */
const isPaid = ({ receipts }: Sandbox) => receipts.has('parcel-2')

export const STEPS: readonly Step[] = [
  {
    name: 'Reserve',
    title: 'A hold sets funds aside',
    text: [
      'Ada has 976.00. She orders two parcels, and the shop reserves 300.00 until 10:00.',
      'A hold moves no money, so the balance stays as it is. Only what she may still spend goes down.',
    ],
    terms: ['Ref'],
    start: opened,
    choices: [{ label: 'Reserve 300.00', move: reserve }],
  },
  {
    name: 'Capture',
    title: 'A capture takes what was set aside',
    text: [
      'The first parcel ships, and the shop captures 120.00. Ada had 676.00 available. Does she now have 556.00?',
      'Try it both ways. A final capture says that no more will follow, and frees the rest of the hold.',
    ],
    terms: [],
    start: reserved,
    alternatives: true,
    choices: [
      { label: 'Capture 120.00', move: firstParcel },
      { label: 'Capture 120.00 as final', move: send(part('parcel-1', 12000n, { final: true })) },
    ],
  },
  {
    name: 'Release',
    title: 'A release frees only what remains',
    text: [
      '120.00 is captured and 180.00 is still held. If the second parcel is cancelled, the shop releases the hold. What was captured stays captured.',
      'If it ships for less than remains, a final capture frees the difference. It can’t take more than remains.',
    ],
    terms: [],
    start: captured,
    alternatives: true,
    choices: [
      { label: 'Release the rest', move: send({ op: 'release', ...onHold }) },
      { label: 'Capture 100.00 as final', move: send(part('parcel-2', 10000n, { final: true })) },
      { label: 'Capture 200.00', move: send(part('parcel-2', 20000n)) },
    ],
  },
  {
    name: 'Deadline',
    title: 'The clock ends a hold, not the sweeper',
    text: [
      'The hold counts until 10:00:00.000. From that millisecond every read shows it as expired, although nothing has been written.',
      'The sweeper only records the expiry, so a late one changes no figure. A command that comes first records it too, even if it is then refused.',
    ],
    terms: ['Sweeper'],
    start: captured,
    choices: [
      clockTo('Go to 1 ms before the deadline', DEADLINE - 1),
      clockTo('Go to the deadline', DEADLINE),
      { label: 'Run the sweeper 5 minutes late', move: (sandbox) => sweep(play(sandbox, [waitUntil(LATE)])) },
      { label: 'Capture 100.00', move: secondParcel },
    ],
  },
  {
    name: 'Repeat',
    title: 'A command sent twice happens once',
    text: [
      'The reply to the capture was lost, so the shop sends it again. Its idempotency key gets the original reply, and nothing is taken twice.',
      'Another command under that key is refused. A hold needs no key, since its ref is used once for good.',
    ],
    terms: ['Key', 'Ref'],
    start: captured,
    choices: [
      { label: 'Repeat the capture', move: firstParcel },
      { label: 'Reuse its key for 50.00', move: send(part('parcel-1', 5000n)) },
      { label: 'Repeat the hold', move: reserve },
    ],
  },
  {
    name: 'Period',
    title: 'Closed books stay closed',
    text: [
      'February is over. Close its books, then try to book the second parcel on 28 February.',
      'The refusal leaves no trace: no entry, and no change to the hold. A refused command doesn’t use up its key, so the capture can then be booked today.',
    ],
    terms: ['Key'],
    start: captured,
    choices: [
      { label: 'Close February', move: closeBooks(YESTERDAY) },
      {
        label: 'Capture 100.00 on 28 February',
        move: send(part('parcel-2', 10000n, { bookedOn: YESTERDAY })),
        isOver: isPaid,
      },
      { label: 'Capture 100.00 today', move: secondParcel, isOver: isPaid },
    ],
  },
]
