import { deployed } from '../common/deployed.js'
import { deployedBus } from '../common/deployed-bus.js'
import { createPublisher } from './handler.js'

const surroundings = deployed()

export const handler = createPublisher({ ...surroundings, bus: deployedBus(surroundings.config) })
