import { deployed, deployedStore } from '../common/deployed.js'
import { createSweeper } from './handler.js'

const surroundings = deployed()

export const handler = createSweeper({ ...surroundings, store: deployedStore(surroundings.config) })
