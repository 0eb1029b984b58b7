// A process that loads one bundle, as a Lambda instance does, and runs the events that its parent sends.
import { peakMb } from './peak-memory.mjs'

const start = performance.now()
const { handler } = await import(process.argv[2])
process.send({ loadMs: performance.now() - start })

process.on('message', async ({ events, timeoutMs }) => {
  const before = process.cpuUsage()
  let last
  for (const event of events) {
    const deadline = performance.now() + timeoutMs
    last = await handler(event, { awsRequestId: 'probe', getRemainingTimeInMillis: () => deadline - performance.now() })
    if (last?.statusCode >= 300 || last?.batchItemFailures?.length > 0) throw new Error(JSON.stringify(last))
  }
  const { user, system } = process.cpuUsage(before)
  process.send({ cpuMs: (user + system) / 1000 / events.length, peakMb: peakMb(), last })
})
