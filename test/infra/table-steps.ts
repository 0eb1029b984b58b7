import { readFileSync } from 'node:fs'

export const TABLE = 'FundsTableF82C8289'

const [section] = /## From 0\.1\.0.*/s.exec(readFileSync('docs/upgrading.md', 'utf8'))

/** The code that the docs have a team add to its 0.1.0 app, for each deployment in turn. */
export const TABLE_STEPS = [...section.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code)
