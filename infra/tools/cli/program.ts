import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import * as commands from './commands.js'
import { consoleCommand } from './console.js'
import { asCliError, EXIT } from './errors.js'
import { NOTES } from './help.js'
import { printable, warn } from './terminal.js'

const { version } = createRequire(import.meta.url)('earmark/package.json') as { version: string }

const program = new Command('earmark')
  .description('Run Earmark locally, and fill, inspect or repair a local runtime or a deployed stack.')
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (message, write) => write(`${printable(message.trim().replace(/\n/g, ' '))}\n`) })

for (const command of [
  commands.startCommand,
  commands.tokenCommand,
  consoleCommand,
  commands.explainCommand,
  commands.statementCommand,
  commands.findCommand,
  commands.auditCommand,
  commands.trialBalanceCommand,
  commands.balancesCommand,
  commands.exportCommand,
  commands.closeCommand,
  commands.journalCommand,
  commands.reconcileCommand,
  commands.sqlCommand,
  commands.importCommand,
  commands.deadLettersCommand,
  commands.redriveCommand,
  commands.discardCommand,
  commands.republishCommand,
  commands.rewindCommand,
]) {
  const note = NOTES[command.name()]
  if (note) command.addHelpText('after', `\n${note}`)
  program.addCommand(command.copyInheritedSettings(program))
}

program.addHelpText(
  'after',
  `
Exit codes: 0 done, ${EXIT.damage} findings or damaged data, ${EXIT.usage} a wrong argument or file,
${EXIT.access} credentials or permissions, ${EXIT.failed} the target failed or can't be reached.`,
)

/** Gives the exit code, and never throws. */
export async function run(args: readonly string[]): Promise<number> {
  try {
    await program.parseAsync(args, { from: 'user' })
    return 0
  } catch (thrown) {
    if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? 0 : EXIT.usage
    const { message, exitCode } = asCliError(thrown)
    // A configuration's faults are listed one to a line.
    const lines = (thrown as Error).name === 'ConfigError' ? message.split('\n') : [message.replace(/\s*\n\s*/g, ' ')]
    if (message) await warn(lines)
    return exitCode
  }
}
