import { rmSync } from 'node:fs'
import { buildConsole } from '../console/build.js'
import { distPath } from '../dist.js'
import { buildFunctions } from './bundle.js'
import { buildLibrary } from './library.js'

rmSync(distPath(), { recursive: true, force: true })
await Promise.all([buildFunctions(), buildConsole(distPath('console')), buildLibrary()])
