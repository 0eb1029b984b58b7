// Runs and type-checks the recipes, and the TypeScript of these pages, each page as one program.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { ROOT } from '../local/support.js'

const PAGES = ['atomic-batches.md', 'client.md', 'local.md']
const SOURCES = { client: 'shared/client/index.js', iam: 'shared/iam/index.js', local: 'infra/tools/local/index.js' }
const recipes = readdirSync(join(ROOT, 'docs/recipes')).map((name) => `recipes/${name}`)
const read = (name: string) => readFileSync(join(ROOT, 'docs', name), 'utf8')
const codeIn = (page: string) => [...page.matchAll(/^```ts\r?\n(.*?)^```/gms)].map(([, code]) => code).join('\n')

const folder = mkdtempSync(join(tmpdir(), 'earmark-docs-'))
afterAll(() => rmSync(folder, { recursive: true }))

const programs = [...recipes, ...PAGES].map((name) => {
  const code = name.endsWith('.md') ? codeIn(read(name)) : read(name)
  const file = join(folder, `${name.replace(/\W/g, '-')}.mts`)
  // The package's names lead to its last build, and these must run on the source.
  writeFileSync(
    file,
    code.replace(/'earmark\/(client|iam|local)'/g, (_, part) => JSON.stringify(join(ROOT, SOURCES[part]))),
  )
  return { name, code, file }
})

test.each(programs)('$name runs, and its assertions hold', async ({ code, file }) => {
  expect(code).toContain('assert.')
  await import(file)
})

test("they compile under strict types, and misuses of the client don't", () => {
  const compilerOptions = { noEmit: true, rootDir: '/', typeRoots: [join(ROOT, 'node_modules/@types')] }
  const include = ['*.mts', join(ROOT, 'test/client/misuses.ts')]
  const project = { extends: join(ROOT, 'tsconfig.json'), compilerOptions, include }
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(project))
  const tsc = spawnSync(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', folder], {
    encoding: 'utf8',
  })
  expect([tsc.stdout + tsc.stderr, tsc.status]).toEqual(['', 0])
})

test('recipes.md lists every recipe', () => {
  for (const name of recipes) expect(read('recipes.md')).toContain(`(${name})`)
})
