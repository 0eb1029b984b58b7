import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { distPath } from '../../infra/dist.js'

const PROGRAM = ['--import', join(import.meta.dirname, 'peak-memory.mjs'), distPath('cli/main.js')]

/** Runs the built command line, as users do. Gives its time and its peak memory. */
export async function timeVerb(url: string, words: readonly string[]): Promise<{ ms: number; mb: number }> {
  const start = performance.now()
  const child = spawn(process.execPath, [...PROGRAM, ...words, '--url', url], {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
  })
  const [[code], said, peak] = await Promise.all([once(child, 'exit'), text(child.stderr), text(child.stdio[3])])
  assert.equal(code, 0, said)
  return { ms: performance.now() - start, mb: Number(peak) }
}
