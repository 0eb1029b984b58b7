import { execFile, spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import { STACK } from './settings.js'
import { file, folder, isLocal, outputs, unique, url } from './target.js'

const MAIN = ['--import', 'tsx', 'infra/tools/cli/main.ts']

export const BY_OUTPUTS = ['--outputs', file, '--stack', STACK]

/** For the verbs that read the table or the queues, which a local runtime serves itself. */
export const BY_STORAGE = isLocal ? ['--url', url] : BY_OUTPUTS

/** The same stack with other outputs, by which the command line chooses how to call it. */
export function byOutputsWith(changes: object): string[] {
  const changed = join(folder, `${unique('outputs')}.json`)
  writeFileSync(changed, JSON.stringify({ [STACK]: { ...outputs, ...changes } }))
  return ['--outputs', changed]
}

/** With no client to get a token for, the command line signs with the operator's credentials. */
export const bySignature = () => byOutputsWith({ FundsClientId: undefined })

/** Rejects unless the exit code is 0. */
export const earmark = async (...args: string[]): Promise<string> =>
  (await promisify(execFile)(process.execPath, [...MAIN, ...args], { maxBuffer: 2 ** 28 })).stdout

export const earmarkJson = async (...args: string[]) => JSON.parse(await earmark(...args, '--json'))

/** Gives a `fetch` for the console's paths, with the secret of its link. It is stopped when the test ends. */
export function startConsole(flags: string[]): Promise<(path: string, method?: string) => Promise<Response>> {
  const child = spawn(process.execPath, [...MAIN, 'console', '--port', '0', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  onTestFinished(() => void child.kill())
  return new Promise((resolve, reject) => {
    child.once('exit', (code) => reject(new Error(`The console ended with code ${code}`)))
    child.stdout.on('data', (chunk) => {
      const [, origin, secret] = /is at (\S+)\/console#secret=(\S+)/.exec(`${chunk}`) ?? []
      const headers = { authorization: `Bearer ${secret}` }
      if (origin) resolve((path, method) => fetch(origin + path, { method, headers }))
    })
  })
}
