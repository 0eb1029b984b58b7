import { setFlagsFromString } from 'node:v8'

/** A shorter run would only pay for the extra collections. */
const LONG_RUN_MS = 1500

/** On a large machine V8 lets garbage reach three times what is in use, and reading page after page makes little else. */
export function limitGarbage(percent = 40): void {
  setTimeout(() => setFlagsFromString(`--heap-growing-percent=${percent}`), LONG_RUN_MS).unref()
}
