import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'

/** The Chromium that CHROMIUM names, or the one on PATH. Playwright downloads none. */
export function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'))
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path))
  if (!executablePath) throw new Error('Install chromium, or set CHROMIUM to the path of a Chromium or Chrome.')
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}
