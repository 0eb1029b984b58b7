import { Fn, Stack, Token } from 'aws-cdk-lib'
import { EventBus, type IEventBus } from 'aws-cdk-lib/aws-events'
import type { Construct } from 'constructs'

export interface Bus {
  readonly eventBus: IEventBus
  /** The name or the ARN. Rules and `PutEvents` take either, and only an ARN reaches another account. */
  readonly address: string
}

const BEFORE_NAME = ':event-bus/'

function importBus(scope: Construct, address: string): IEventBus {
  if (address.startsWith('arn:')) return EventBus.fromEventBusArn(scope, 'Bus', address)
  // A token may turn out to be a name or an ARN. Written twice around the separator, both have the name second.
  const name = Token.isUnresolved(address)
    ? Fn.select(1, Fn.split(BEFORE_NAME, `${address}${BEFORE_NAME}${address}`))
    : address
  const eventBusArn = Stack.of(scope).formatArn({ service: 'events', resource: 'event-bus', resourceName: name })
  return EventBus.fromEventBusAttributes(scope, 'Bus', { eventBusName: name, eventBusArn, eventBusPolicy: '' })
}

/** CloudFormation can't name a bus, and the CDK's choice is the same for stacks that differ only in `stackName`. */
export function createBus(scope: Construct, existing: string | undefined, uniqueName: string): Bus {
  if (existing) return { eventBus: importBus(scope, existing), address: existing }
  const eventBus = new EventBus(scope, 'Bus', { eventBusName: uniqueName })
  return { eventBus, address: eventBus.eventBusName }
}
