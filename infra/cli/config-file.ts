import { readFileSync } from 'node:fs'
import { ConfigError, type ConfigInput } from '../../shared/contract/config.js'

/** Reads a file that holds the settings, or a `cdk.json` that has them as its `earmark` context. */
export function readConfigFile(path: string): ConfigInput {
  let content: { context?: { earmark?: unknown }; app?: unknown } | null
  try {
    content = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)))
  } catch (error) {
    throw new ConfigError(`Can't read ${path} as JSON in UTF-8: ${(error as Error).message.replace(/\s+/g, ' ')}`)
  }
  const isCdkJson = content?.context !== undefined || content?.app !== undefined
  return (isCdkJson ? content?.context?.earmark : content) as ConfigInput
}
