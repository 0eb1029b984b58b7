import { distPath } from '../dist.js'
import { bundle } from './bundle.js'

/** Those with native code or files of their own, and what only a checkout calls. */
const LEFT_INSTALLED = ['@duckdb/node-bindings', 'level', 'esbuild']

/** Loading hundreds of modules would take longer than most verbs' work. Each verb loads only the chunks that it needs. */
export const buildCommandLine = () =>
  bundle({
    entryPoints: ['infra/tools/cli/main.ts'],
    outdir: distPath('cli'),
    splitting: true,
    target: 'node20',
    external: LEFT_INSTALLED,
    // Errors are told apart by name, and a user's stack trace should be readable.
    minify: false,
  })
