import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Duration, Stage } from 'aws-cdk-lib'
import type { ITable } from 'aws-cdk-lib/aws-dynamodb'
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam'
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda'
import { Construct } from 'constructs'
import { type Config, ConfigError, holdsToken } from '../../shared/contract/config.js'
import { FUNCTIONS, type FunctionName } from '../../shared/contract/functions.js'
import { distPath } from '../dist.js'
import type { Bus } from './bus.js'
import { acknowledge, createLogGroup } from './common.js'
import { grantStore } from './table.js'

export type Functions = Readonly<Record<FunctionName, LambdaFunction>>

export interface FunctionsProps {
  readonly config: Config
  readonly table: ITable
  readonly bus: Bus
  /** The dimension of this deployment's metrics. */
  readonly service: string
}

/** CloudFormation never sees inside an asset, so a token there would reach the handlers as gibberish. */
function settingsForHandlers({ ledgers, eventSource, auth, receivers }: Config): string {
  const settings = {
    ledgers,
    eventSource,
    auth: typeof auth === 'object' ? { scopeClaim: auth.scopeClaim, ownerClaim: auth.ownerClaim } : auth,
    receivers: receivers.map(({ name, command, keyPrefix }) => ({ name, command, keyPrefix })),
  }
  const [unknown] = Object.entries(settings).find(([, value]) => holdsToken(value)) ?? []
  if (unknown) {
    throw new ConfigError(
      `${unknown} holds a CDK token where the functions need the value at synth. Tokens may stand in bus, ` +
        "alarmTopic, corsOrigins, auth.issuer, auth.audience, auth.clients, and a receiver's bus and pattern.",
    )
  }
  return JSON.stringify(settings)
}

/** The prebuilt bundle with the settings beside it, put together in the app's output folder. */
function codeOf(scope: Construct, name: FunctionName, config: Config): Code {
  const folder = join((Stage.of(scope) as Stage).outdir, `earmark.${scope.node.addr}`)
  mkdirSync(folder, { recursive: true })
  copyFileSync(distPath('functions', name, 'index.mjs'), join(folder, 'index.mjs'))
  writeFileSync(join(folder, 'config.json'), settingsForHandlers(config))
  return Code.fromAsset(folder)
}

/** Each may do only what its handler does. What invokes it adds the rest. */
export function createFunctions(parent: Construct, { config, table, bus, service }: FunctionsProps): Functions {
  function create(name: FunctionName, id: string, reservedConcurrentExecutions?: number): LambdaFunction {
    const scope = new Construct(parent, id)
    // The default role may write to every log group in the account.
    const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') })
    const logGroup = createLogGroup(scope, 'Logs', config)
    logGroup.grantWrite(role)
    acknowledge(scope, 'L1', 'The bundles are built for Node 24 and tested on it.')
    return new LambdaFunction(scope, 'Function', {
      description: `Earmark's ${name}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      code: codeOf(scope, name, config),
      handler: 'index.handler',
      memorySize: FUNCTIONS[name].memoryMb,
      timeout: Duration.seconds(FUNCTIONS[name].timeoutSeconds),
      environment: { TABLE_NAME: table.tableName, POWERTOOLS_SERVICE_NAME: service },
      reservedConcurrentExecutions,
      role,
      logGroup,
    })
  }

  const functions = {
    api: create('api', 'ApiHandler', config.paused ? 0 : undefined),
    receivers: create('receivers', 'Receivers'),
    'publish-events': create('publish-events', 'Publisher'),
    'expire-overdue': create('expire-overdue', 'Sweeper'),
  }
  grantStore(functions.api, table, 'orders', 'references')
  grantStore(functions.receivers, table)
  grantStore(functions['expire-overdue'], table)
  for (const publisher of [functions.receivers, functions['publish-events']]) {
    publisher.addEnvironment('BUS_NAME', bus.address)
    bus.eventBus.grantPutEventsTo(publisher)
  }
  return functions
}
