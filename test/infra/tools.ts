import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { afterAll } from 'vitest'

/** A program that .ci/tools installs. */
export function tool(path) {
  const full = resolve('.tools', path)
  if (!existsSync(full)) throw new Error(`${full} is missing: run .ci/tools`)
  return full
}

/** Resolves with the first group of `pattern`, once a server has printed it. */
export const announcement = (server, pattern) =>
  new Promise((resolve, reject) => {
    let output = ''
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk
        const found = pattern.exec(output)
        if (found) resolve(found[1])
      })
    }
    server.on('error', reject).on('exit', () => reject(new Error(`The server ended, having printed: ${output}`)))
  })

/** Gives the URL of a moto of this test file's own. */
export function startMoto() {
  const moto = spawn(tool('python/bin/moto_server'), ['--host', '127.0.0.1', '--port', '0'])
  afterAll(() => void moto.kill())
  return announcement(moto, /Running on (http:\/\/127\.0\.0\.1:\d+)\s/)
}
