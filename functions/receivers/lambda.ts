import { deployed, deployedStore } from '../common/deployed.js'
import { deployedBus } from '../common/deployed-bus.js'
import { createReceivers } from './handler.js'

const surroundings = deployed()

export const handler = createReceivers({
  ...surroundings,
  store: deployedStore(surroundings.config),
  bus: deployedBus(surroundings.config),
})
