import { Logger } from '@aws-lambda-powertools/logger'
import { Metrics } from '@aws-lambda-powertools/metrics'
import { METRIC_NAMESPACE } from '../../shared/contract/functions.js'
import type { Telemetry } from './invocation.js'

/** JSON lines on standard output. The stack names the service, which is the metrics' one dimension. */
export function createTelemetry(options?: ConstructorParameters<typeof Logger>[0]): Telemetry {
  const logger = new Logger(options)
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE })
  return {
    log: (level, message, fields) => logger[level](message, fields),
    publish(counts) {
      for (const [name, value] of counts) metrics.addMetric(name, name.endsWith('Seconds') ? 'Seconds' : 'Count', value)
      metrics.publishStoredMetrics()
    },
  }
}
