import { randomUUID } from 'node:crypto'
import { EventBridgeClient, ListTargetsByRuleCommand } from '@aws-sdk/client-eventbridge'
import {
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  type Message,
  ReceiveMessageCommand,
  SendMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs'
import { connect } from './aws.js'
import type { Deployment } from './outputs-file.js'

export interface DeadLetters {
  count(): Promise<number>
  /** Moves them back to the receivers' queue. Those `left` have no receiver to go to. */
  move(onMoved: (count: number) => void): Promise<{ moved: number; left: number }>
}

/** Marks what a run has sent, so that it doesn't go round with a message that fails again. */
const RUN = 'EARMARK_REDRIVE'

/** The name of a rule's receiver is the id of its one target. Absent once the rule is gone. */
async function receiverOf(deployment: Deployment, ruleArn: string): Promise<string | undefined> {
  const [, EventBusName = 'default', Rule] = /:rule\/(?:(.+)\/)?([^/]+)$/.exec(ruleArn) ?? []
  const client = await connect(EventBridgeClient, deployment)
  const reply = await client.send(new ListTargetsByRuleCommand({ EventBusName, Rule })).catch((error) => {
    if (error.name !== 'ResourceNotFoundException') throw error
  })
  return reply?.Targets?.[0]?.Id
}

function parsed(body: string): { receiver?: unknown } | undefined {
  try {
    return JSON.parse(body)
  } catch {
    return undefined
  }
}

/** SQS's own redrive won't do: an event that a rule failed to deliver is stored bare, and has to be addressed. */
export async function deployedLetters(deployment: Deployment): Promise<DeadLetters> {
  const [QueueUrl, destination] = [deployment.get('DeadLetterQueueUrl'), deployment.get('QueueUrl')]
  // Signed requests go to the region's endpoint, whatever host the file names.
  const sqs = await connect(SQSClient, deployment, { useQueueUrlAsEndpoint: false })
  const run = randomUUID()
  const receivers = new Map<string, Promise<string | undefined>>()

  async function addressed({ Body = '', MessageAttributes }: Message): Promise<string | undefined> {
    const rule = MessageAttributes?.RULE_ARN?.StringValue
    const event = parsed(Body)
    if (event?.receiver !== undefined) return Body
    if (!rule || !event) return undefined

    if (!receivers.has(rule)) receivers.set(rule, receiverOf(deployment, rule))
    const receiver = await receivers.get(rule)
    // The event is spliced in as it came, since parsing would round its large numbers.
    return receiver && `{"receiver":${JSON.stringify(receiver)},"event":${Body}}`
  }

  /** Sent first and deleted second, so that a crash can repeat a message but never lose one. */
  async function moveOne(message: Message): Promise<boolean> {
    const MessageBody = await addressed(message)
    if (!MessageBody) return false
    const MessageAttributes = { [RUN]: { DataType: 'String', StringValue: run } }
    await sqs.send(new SendMessageCommand({ QueueUrl: destination, MessageBody, MessageAttributes }))
    await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }))
    return true
  }

  async function count(): Promise<number> {
    const input = { QueueUrl, AttributeNames: ['ApproximateNumberOfMessages' as const] }
    return Number((await sqs.send(new GetQueueAttributesCommand(input))).Attributes?.ApproximateNumberOfMessages)
  }

  async function move(onMoved: (count: number) => void) {
    const expected = await count()
    const left = new Set<string | undefined>()
    let moved = 0
    // Only a long poll asks all of SQS's servers, so that an empty answer means an empty queue.
    const input = { QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 2, VisibilityTimeout: 60 }
    for (;;) {
      const { Messages = [] } = await sqs.send(new ReceiveMessageCommand({ ...input, MessageAttributeNames: ['All'] }))
      const fresh = Messages.filter(
        ({ MessageId, MessageAttributes }) => !left.has(MessageId) && MessageAttributes?.[RUN]?.StringValue !== run,
      )
      const hasSeenAll = fresh.length === 0 && moved + left.size >= expected
      if (Messages.length === 0 || hasSeenAll) return { moved, left: left.size }

      await Promise.all(
        fresh.map(async (message) => ((await moveOne(message)) ? moved++ : left.add(message.MessageId))),
      )
      onMoved(moved)
    }
  }
  return { count, move }
}
