import { randomBytes } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Level } from 'level'
import { StartError } from './start-error.js'

export interface DataFolder {
  readonly logPath: string
  /** Signs tokens. It is kept, so that they outlive a restart. */
  readonly secret: Uint8Array
  release(): Promise<void>
}

const SECRET_BYTES = 32

export const newSecret = (): Uint8Array => randomBytes(SECRET_BYTES)

/** Takes the folder for this runtime alone. */
export async function claimFolder(folder: string): Promise<DataFolder> {
  try {
    mkdirSync(folder, { recursive: true })
  } catch (error) {
    throw new StartError(`Can't keep data in ${folder}: ${(error as Error).message}`)
  }
  // An empty LevelDB is a lock that the operating system holds, so it ends with the process however that dies.
  const lock = new Level(join(folder, 'lock'))
  await lock.open().catch(({ cause }) => {
    throw new StartError(
      cause?.code === 'LEVEL_LOCKED'
        ? `Another runtime is using ${folder}. Stop it, or start with another --data folder or --memory.`
        : `Can't keep data in ${folder}: ${cause?.message}`,
    )
  })
  writeFileSync(join(folder, '.gitignore'), '*\n')

  const secretPath = join(folder, 'secret')
  const read = () => readFileSync(secretPath, { flag: 'a+' })
  writeFileSync(secretPath, '', { flag: 'a', mode: 0o600 })
  if (read().length !== SECRET_BYTES) writeFileSync(secretPath, newSecret())
  return { logPath: join(folder, 'commits.jsonl'), secret: read(), release: () => lock.close() }
}
