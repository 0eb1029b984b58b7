import { readFileSync } from 'node:fs'
import { CliError, EXIT } from './errors.js'

export function readJsonFile(path: string, advice = ''): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)))
  } catch (error) {
    const cause = (error as Error).message.replace(/\s+/g, ' ')
    throw new CliError(`Can't read ${path} as JSON in UTF-8: ${cause}. ${advice}`.trim(), EXIT.usage)
  }
}
