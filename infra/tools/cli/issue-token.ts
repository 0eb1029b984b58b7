import { CliError, EXIT } from './errors.js'
import { callLocal, fetchJson } from './http.js'
import type { Deployment } from './outputs-file.js'
import { checkedUrl, type Target } from './target.js'

export interface TokenWanted {
  readonly scopes: readonly string[]
  readonly sub?: string
}

export interface Issued {
  readonly token: string
  /** A local runtime's tokens never expire. */
  readonly expiresAt?: number
}

export async function issueToken(target: Target, { scopes, sub }: TokenWanted): Promise<Issued> {
  if (target.isLocal) return callLocal<Issued>(target, 'token', { sub: sub ?? 'cli', scopes })

  const { deployment } = target
  if (deployment?.has('Auth')) {
    throw new CliError(
      `${deployment.name} takes no tokens. Sign requests with AWS credentials, as the other commands do: see docs/access.md.`,
      EXIT.usage,
    )
  }
  if (!deployment?.has('ClientId')) {
    const cause = deployment ? `${deployment.name} uses an issuer of your own` : `Only the address of this API is known`
    const whose = deployment ? ' for a client in auth.clients' : ''
    throw new CliError(
      `${cause}. Get a token from its issuer${whose}, and pass it as EARMARK_TOKEN or --token.`,
      EXIT.access,
    )
  }
  if (sub !== undefined) {
    throw new CliError("--sub is for a local runtime. Leave it out: Cognito's subject is the client's id.", EXIT.usage)
  }
  return fromCognito(deployment, scopes)
}

/** The client's secret stays inside this function: it is never printed, stored or put in an error. */
async function fromCognito(deployment: Deployment, scopes: readonly string[]): Promise<Issued> {
  const url = checkedUrl(deployment.get('TokenUrl'), 'TokenUrl')
  const ids = { UserPoolId: deployment.get('UserPoolId'), ClientId: deployment.get('ClientId') }
  const [{ connect }, cognito] = await Promise.all([
    import('./aws.js'),
    import('@aws-sdk/client-cognito-identity-provider'),
  ])
  const client = await connect(cognito.CognitoIdentityProviderClient, deployment)
  const { UserPoolClient } = await client.send(new cognito.DescribeUserPoolClientCommand(ids))
  const { ClientSecret, AllowedOAuthScopes: allowed = [] } = UserPoolClient ?? {}

  // Cognito would drop a scope that the client lacks, and say nothing.
  const lacking = scopes.find((scope) => !allowed.includes(scope))
  if (lacking) {
    throw new CliError(
      `The stack's client can't have ${lacking}. Pass --scope with any of: ${allowed.join(', ')}.`,
      EXIT.usage,
    )
  }

  const asked = Date.now()
  const request = {
    headers: {
      authorization: `Basic ${Buffer.from(`${ids.ClientId}:${ClientSecret}`).toString('base64')}`,
      'content-type': 'application/x-www-form-urlencoded',
    },
    body: `${new URLSearchParams({ grant_type: 'client_credentials', scope: scopes.join(' ') })}`,
  }
  const { status, body } = await fetchJson(url, request, 'A new Cognito domain can take a minute to appear.')
  if (typeof body?.access_token === 'string') {
    return { token: body.access_token, expiresAt: asked + Number(body.expires_in ?? 0) * 1000 }
  }
  const code = /^[a-z_]{1,30}$/.exec(`${body?.error ?? ''}`)?.[0] ?? `HTTP ${status}`
  const advice = status < 500 ? 'Check that the outputs file is current.' : 'Try again.'
  throw new CliError(`Cognito gave no token (${code}). ${advice}`, status < 500 ? EXIT.access : EXIT.failed)
}
