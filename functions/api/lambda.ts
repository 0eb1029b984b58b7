import { deployed, deployedStore } from '../common/deployed.js'
import { createApi } from './handler.js'

const surroundings = deployed()

export const handler = createApi({ ...surroundings, store: deployedStore(surroundings.config) })
