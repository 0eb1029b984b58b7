import type { Decision, State } from './decision.js'
import { adjust } from './operations/adjust.js'
import { capture } from './operations/capture.js'
import { charge } from './operations/charge.js'
import { credit } from './operations/credit.js'
import { debit } from './operations/debit.js'
import { hold } from './operations/hold.js'
import { refund } from './operations/refund.js'
import { release } from './operations/release.js'
import { settle } from './operations/settle.js'
import { transfer } from './operations/transfer.js'
import { update } from './operations/update.js'

const operations = { credit, debit, charge, transfer, update, hold, capture, settle, release, adjust, refund }

export type Op = keyof typeof operations

export type CommandOf<O extends Op> = Parameters<(typeof operations)[O]>[1] & {
  readonly op: O
  readonly ledger: string
  readonly wallet: string
  readonly ref?: string
  readonly key?: string
  readonly bookedOn?: string
}

export type Command = { [O in Op]: CommandOf<O> }[Op]

export const decide = (state: State, command: Command): Decision =>
  (operations[command.op] as (state: State, command: Command) => Decision)(state, command)
