import { type Circumstances, parseCommand } from '../../shared/contract/commands.js'
import { type OutgoingEvent, refusedEvent } from '../../shared/contract/events.js'
import { parse } from '../../shared/contract/parse.js'
import { fill, follow, ORDER_RULES, type QueueMessage, type ReceiverConfig } from '../../shared/contract/receivers.js'
import { id } from '../../shared/contract/values.js'
import { commandTask } from '../../shared/service/commands.js'
import { finishTask } from '../../shared/service/orders.js'
import type { Task } from '../../shared/service/task.js'
import { isRefusal, type Refusal, type RefusalCode } from '../../shared/wallets/refusal.js'

/** What one message asks for. */
export interface Job {
  /** A refusal when the event doesn't make a command. */
  readonly task: Task<unknown> | Refusal
  /** Gives the event that reports a refusal, nothing if there is nothing to report, and throws to be tried again. */
  onRefusal(refusal: Refusal): OutgoingEvent | undefined
}

/** The last because an event may have overtaken its hold. */
const WORTH_RETRYING: readonly RefusalCode[] = ['TRY_AGAIN', 'INTERNAL_ERROR', 'HOLD_NOT_FOUND']

const retry = ({ refused, detail }: Refusal) => new Error(detail ? `${refused}: ${detail}` : refused)

function orderJob(event: unknown): Job {
  const order = parse(id, follow('$.detail.id', event))
  return {
    task: isRefusal(order) ? order : finishTask(order),
    onRefusal(refusal) {
      // Anyone who may publish can forge these events, so one that names no order is no cause for alarm.
      if (refusal.refused === 'INVALID_REQUEST' || refusal.refused === 'ORDER_NOT_FOUND') return undefined
      throw retry(refusal)
    },
  }
}

/** An event's field can be of any size, and the event that reports it has to fit on the bus. */
const MOST_REPORTED = 16_000

function commandJob(receiver: ReceiverConfig, event: unknown, circumstances: Circumstances): Job {
  const { op } = receiver.command
  const { command: asked, missing } = fill(receiver.command, event)
  const command = missing ?? parseCommand(op, asked, circumstances)
  return {
    task: isRefusal(command) ? command : commandTask(command, `receiver:${receiver.name}`),
    onRefusal(refusal) {
      if (WORTH_RETRYING.includes(refusal.refused)) throw retry(refusal)
      if (op === 'release' && refusal.refused === 'HOLD_EXPIRED') return undefined
      return refusedEvent(
        receiver.name,
        JSON.stringify(asked).length > MOST_REPORTED ? receiver.command : asked,
        refusal,
      )
    },
  }
}

/** Throws for a message that no rule of this configuration sent, which keeps it for the dead letters. */
export function jobFor(body: string, receivers: readonly ReceiverConfig[], circumstances: Circumstances): Job {
  const { receiver: name, event }: QueueMessage = JSON.parse(body)
  if (Object.hasOwn(ORDER_RULES, name)) return orderJob(event)

  const receiver = receivers.find((each) => each.name === name)
  if (!receiver) throw new Error(`No receiver named ${JSON.stringify(name)} is configured`)
  return commandJob(receiver, event, circumstances)
}
