import { simulate } from './simulate.js'

process.on('message', async (seed: number) => process.send(await simulate(seed)))
