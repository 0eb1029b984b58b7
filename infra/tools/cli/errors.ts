export const EXIT = {
  /** The audit found something, an import left rows out, or stored data is damaged. */
  damage: 1,
  /** An argument, an option or a file that it names is wrong. */
  usage: 2,
  /** Credentials or a token are missing, expired or not allowed. */
  access: 3,
  /** The target couldn't be reached, or failed. */
  failed: 4,
  /** The output's reader went away. A shell reports the same for a program that SIGPIPE ended. */
  pipe: 141,
} as const

/** One line that says what went wrong and what to do. */
export class CliError extends Error {
  override name = 'CliError'

  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message)
  }
}

export const noCredentials = (cause: string): CliError =>
  new CliError(`No usable AWS credentials (${cause}). Set AWS_PROFILE, or sign in with "aws sso login".`, EXIT.access)

const BAD_CREDENTIALS =
  /^(CredentialsProviderError|ExpiredToken|UnrecognizedClient|InvalidSignature|InvalidClientToken)/
const DENIED = /^(AccessDenied|NotAuthorized)/
const NOT_THERE = /^(ResourceNotFound|QueueDoesNotExist)/

interface Thrown {
  name?: string
  message?: string
  code?: string
  status?: number
  cause?: Thrown
}

/** Errors are told apart by name, so that this loads none of the modules that throw them. */
export function asCliError(thrown: unknown): CliError {
  if (thrown instanceof CliError) return thrown
  const { name = '', message = `${thrown}`, code, status, cause } = (thrown ?? {}) as Thrown
  const said = (message || code || name).replace(/\.$/, '')

  if (code === 'EPIPE') return new CliError('', EXIT.pipe)
  if (cause instanceof CliError || (name === 'OutOfTime' && cause)) return asCliError(cause)
  if (name === 'ConfigError' || name === 'StartError') return new CliError(message, EXIT.usage)
  if (name === 'UnreadableItem')
    return new CliError(`${message} Run "earmark audit" for the full picture.`, EXIT.damage)
  if (BAD_CREDENTIALS.test(name)) return noCredentials(said)
  if (DENIED.test(name)) return new CliError(`${said}. docs/cli.md lists the permissions to grant.`, EXIT.access)
  if (NOT_THERE.test(name)) {
    const advice =
      'Check that your credentials are for the account of this stack, and that the outputs file is current.'
    return new CliError(`${said}. ${advice}`, EXIT.usage)
  }
  if (status === 401 || status === 403) return new CliError(`${said}. Pass another with --token.`, EXIT.access)
  if (status === 400 || status === 404) return new CliError(message, EXIT.usage)
  if (/^(ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|TimeoutError)/.test(code ?? name)) {
    return new CliError(`No reply came (${said}). Check the network and the target, then try again.`, EXIT.failed)
  }
  return new CliError(`${said}.`, EXIT.failed)
}
