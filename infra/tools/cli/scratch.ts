import { spawn } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { CliError, EXIT } from './errors.js'
import { beforeSignal } from './signals.js'

export interface Scratch {
  readonly path: string
  remove(): void
}

export const noRoom = ({ code }: NodeJS.ErrnoException): CliError =>
  new CliError(
    `A temporary file in ${tmpdir()} can't be written (${code}). Set TMPDIR to a folder with room for the output.`,
    EXIT.usage,
  )

function newFolder(): string {
  try {
    return realpathSync(mkdtempSync(join(tmpdir(), 'earmark-')))
  } catch (error) {
    throw noRoom(error as Error)
  }
}

/** A folder for this user alone, which goes when the process does. */
export function newScratch(): Scratch {
  const path = newFolder()
  // Nothing here runs after SIGKILL, but this shell's input then ends. A system with no shell does without.
  const watcher = spawn('/bin/sh', ['-c', 'read -r _; rm -rf -- "$0"', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', () => {})
  const remove = () => {
    forgetSignals()
    rmSync(path, { recursive: true, force: true, maxRetries: 3 })
    watcher.kill()
  }
  const forgetSignals = beforeSignal(remove)
  return { path, remove }
}
