import { Command, InvalidArgumentError, Option } from 'commander'
import { startRuntime } from '../local/runtime.js'
import { readConfigFile } from './config-file.js'

interface StartFlags {
  port: number
  config: string
  stage?: string
  data?: string
  memory?: boolean
  manual?: boolean
  dynamodb?: string
}

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.')
  return Number(text)
}

async function start({ memory, ...flags }: StartFlags): Promise<void> {
  const data = flags.data ?? (memory || flags.manual || flags.dynamodb ? undefined : '.earmark')
  const runtime = await startRuntime({ ...flags, config: readConfigFile(flags.config), data, logs: true })
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => runtime.stop().then(() => process.exit(0)))

  const token = await runtime.tokens.issue('local', ['earmark/admin'])
  const wallet = `${runtime.url}/v1/ledgers/${Object.keys(runtime.config.ledgers)[0]}/wallets/ada`
  console.log(`Earmark is listening on ${runtime.url}
Data is kept ${flags.dynamodb ? `at ${flags.dynamodb}` : `in ${data ?? 'memory'}`}.

An admin token, good for this runtime alone:

  export TOKEN=${token}

Read a wallet:

  curl -H "Authorization: Bearer ${token}" ${wallet}
`)
}

export const startCommand = new Command('start')
  .description('Run Earmark on this machine, with no AWS account')
  .option('--port <port>', 'the port on 127.0.0.1; 0 picks a free one', parsePort, 4000)
  .option('--config <file>', 'the settings, or a cdk.json with an "earmark" context', 'cdk.json')
  .option('--stage <name>', "apply one of the configuration's stages")
  .addOption(new Option('--data <dir>', 'where to keep data (default: .earmark)').conflicts(['memory', 'dynamodb']))
  .addOption(new Option('--memory', 'keep data in memory only').conflicts('dynamodb'))
  .option('--manual', 'for tests: a fresh store, a clock that stands still, and no events or sweeps until asked')
  .option('--dynamodb <url>', 'use this endpoint in place of the embedded engine')
  .action(start)
