/**
 * What the stack deploys and the local runtime imitates. Each name is a folder of `functions`.
 * Memory is for the share of a CPU that comes with it.
 */
export const FUNCTIONS = {
  api: { timeoutSeconds: 20, memoryMb: 1024 },
  receivers: { timeoutSeconds: 30, memoryMb: 512, batchSize: 100, maxReceiveCount: 10 },
  'publish-events': { timeoutSeconds: 30, memoryMb: 512, batchSize: 100 },
  // Under the schedule's minute, so that runs don't overlap.
  'expire-overdue': { timeoutSeconds: 58, memoryMb: 1769 },
} as const

export type FunctionName = keyof typeof FUNCTIONS

export const METRIC_NAMESPACE = 'Earmark'

export type MetricName =
  /** Commands and order steps that the API answered with 409 or 422. */
  | 'Refusals'
  /** Commits that lost a race. */
  | 'Conflicts'
  /** Work done again, after a conflict, a throttle or a lost reply. */
  | 'Retries'
  /** Commands given up on with an unknown outcome or an error. */
  | 'Failures'
  /** Receivers' commands published as `command.refused`. */
  | 'CommandsRefused'
  /** One for each finished run of the sweeper. */
  | 'Sweeps'
  /** The age of the oldest deadline that a run of the sweeper left unmet, or 0. */
  | 'SweepLagSeconds'
