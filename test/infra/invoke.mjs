// Stands in for Lambda's runtime: loads the bundle named, and calls its handler with the one event that it is sent.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { pathToFileURL } from 'node:url'

const [{ bundle, event, timeoutSeconds }] = await once(process, 'message')
const { handler } = await import(pathToFileURL(bundle))
const deadline = Date.now() + timeoutSeconds * 1000
const result = await handler(event, {
  awsRequestId: randomUUID(),
  getRemainingTimeInMillis: () => deadline - Date.now(),
})
process.send({ result, node: process.version }, () => process.disconnect())
