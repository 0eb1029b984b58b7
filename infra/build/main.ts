import { rmSync } from 'node:fs'
import { distPath } from '../dist.js'
import { buildConsole } from '../tools/console/build.js'
import { buildFunctions } from './bundle.js'
import { buildCommandLine } from './command-line.js'
import { buildLibrary } from './library.js'

rmSync(distPath(), { recursive: true, force: true })
await Promise.all([buildFunctions(), buildConsole(distPath('console')), buildCommandLine(), buildLibrary()])
