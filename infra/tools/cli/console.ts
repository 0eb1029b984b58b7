import { Command } from 'commander'
import { accessTo } from './access.js'
import { parsePort } from './arguments.js'
import { findTarget, type TargetFlags, tokenOption, withTarget } from './target.js'

async function open({ port, ...flags }: TargetFlags & { port: number }): Promise<void> {
  const found = findTarget(flags)
  const target = { apiUrl: found.apiUrl, ...(await accessTo(found, flags)) }
  const [{ createClient }, { serveConsole }] = await Promise.all([
    import('../../../shared/client/index.js'),
    import('../console/proxy.js'),
  ])
  // A wrong address or token is better told here than by every page.
  await createClient({ ...target, url: target.apiUrl, retries: 1 })
    .ledgers({ limit: 1 })
    .page()

  const server = await serveConsole(target, port)
  console.log(`The console is at ${server.link}
It reads ${target.apiUrl} and can't write to it. Stop it with Ctrl-C.
Keep the link to yourself: anyone on this machine who has it can read too.`)
}

export const consoleCommand = withTarget(new Command('console'))
  .description('Browse wallets and orders, read-only, on 127.0.0.1')
  .addOption(tokenOption())
  .option('--port <port>', 'the port on 127.0.0.1; 0 picks a free one', parsePort, 4001)
  .action(open)
