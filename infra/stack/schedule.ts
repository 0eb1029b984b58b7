import { Duration, Stack } from 'aws-cdk-lib'
import { PolicyDocument, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam'
import type { IFunction } from 'aws-cdk-lib/aws-lambda'
import { Schedule, ScheduleExpression } from 'aws-cdk-lib/aws-scheduler'
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets'
import type { Construct } from 'constructs'
import type { Config } from '../../shared/contract/config.js'

const EVERY = Duration.minutes(1)

/** The next run does whatever one missed, so retries would only make runs overlap. */
const NO_RETRIES = { retryAttempts: 0, maxEventAge: EVERY }

export function scheduleSweeps(scope: Construct, sweeper: IFunction, { paused }: Config): void {
  const invoke = new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [sweeper.functionArn] })
  const role = new Role(scope, 'ScheduleRole', {
    assumedBy: new ServicePrincipal('scheduler.amazonaws.com', {
      conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } },
    }),
    inlinePolicies: { invoke: new PolicyDocument({ statements: [invoke] }) },
  })
  sweeper.configureAsyncInvoke(NO_RETRIES)
  new Schedule(scope, 'Schedule', {
    description: "Runs Earmark's sweeper",
    schedule: ScheduleExpression.rate(EVERY),
    target: new LambdaInvoke(sweeper, { ...NO_RETRIES, role: role.withoutPolicyUpdates() }),
    enabled: !paused,
  })
}
