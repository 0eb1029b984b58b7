import { setFlagsFromString } from 'node:v8'

/** On a large machine V8 lets garbage reach three times what is in use, and reading page after page makes little else. */
export const limitGarbage = (percent = 40): void => setFlagsFromString(`--heap-growing-percent=${percent}`)
