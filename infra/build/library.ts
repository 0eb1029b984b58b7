import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { distPath, PACKAGE_ROOT } from '../dist.js'

/** The package's exports, each with the folder of its `index.ts`. */
const EXPORTS = { index: 'infra', client: 'shared/client', iam: 'shared/iam', local: 'infra/tools/local' }

const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'))

/** The dependencies that CommonJS can't require, and so has to carry. */
const ONLY_ES_MODULES = /^(@middy\/.*|jose|p-limit|rou3)$/

/** ES modules and their declarations, file for file. */
function compile(): void {
  const tsc = join(PACKAGE_ROOT, 'node_modules/typescript/bin/tsc')
  execFileSync(process.execPath, [tsc, '--project', 'tsconfig.build.json'], { cwd: PACKAGE_ROOT, stdio: 'inherit' })
}

/** Node can `require` an ES module, but Jest can't, and `cdk init` sets up Jest. */
async function bundleCommonJs([name, folder]: [string, string]): Promise<void> {
  await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: [`${folder}/index.ts`],
    outfile: distPath('cjs', `${name}.cjs`),
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    external: Object.keys({ ...dependencies, ...peerDependencies }).filter((each) => !ONLY_ES_MODULES.test(each)),
    banner: { js: "'use strict';const __moduleUrl=require('node:url').pathToFileURL(__filename).href;" },
    define: { 'import.meta.url': '__moduleUrl' },
  })
  writeFileSync(distPath('cjs', `${name}.d.cts`), `export * from '../lib/${folder}/index.js'\n`)
}

export async function buildLibrary(): Promise<void> {
  await Promise.all(Object.entries(EXPORTS).map(bundleCommonJs))
  compile()
}
