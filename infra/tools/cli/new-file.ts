import { rmSync } from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'
import { CliError, EXIT } from './errors.js'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Creates the file that an option names, never over an existing one, and keeps it only if `work` reaches its end. */
export async function withNewFile(option: string, path: string, work: (file: FileHandle) => Promise<void>) {
  const file = await open(path, 'wx').catch(({ code }) => {
    const cause = code === 'EEXIST' ? 'already exists' : `can't be created (${code})`
    throw new CliError(`${path} ${cause}. Give ${option} another path.`, EXIT.usage)
  })
  const remove = () => rmSync(path, { force: true })
  const onSignal = (signal: NodeJS.Signals) => {
    remove()
    // With its listener gone, the signal ends the process as it would have.
    process.kill(process.pid, signal)
  }
  for (const signal of SIGNALS) process.once(signal, onSignal)
  try {
    await work(file)
  } catch (error) {
    remove()
    throw error
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal)
    await file.close()
  }
}
