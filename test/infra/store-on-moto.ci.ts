import { startMoto } from './tools.js'

// The embedded engine's transactions are ours, so the store's contract is also checked on an engine that isn't.
process.env.EARMARK_TEST_DYNAMODB = await startMoto()
await import('../store/contract.test.js')
