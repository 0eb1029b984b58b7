import type { Access } from '../../../shared/client/auth.js'
import { CliError, EXIT } from './errors.js'
import { renewedToken } from './renewed-token.js'
import { signsWithIam, type Target, type TargetFlags } from './target.js'

/** A client's option for signing with the operator's own AWS credentials, unless the target is called with a token. */
async function operatorAccess(
  { deployment }: Target,
  flags: Pick<TargetFlags, 'token'>,
  scopes: readonly string[],
): Promise<Access | undefined> {
  if (flags.token && deployment?.has('Auth')) {
    throw new CliError(`${deployment.name} takes no tokens. Unset EARMARK_TOKEN and leave out --token.`, EXIT.usage)
  }
  if (flags.token || !deployment || !signsWithIam(deployment)) return undefined

  const [{ operatorCredentials }, { iam }] = await Promise.all([
    import('./aws.js'),
    import('../../../shared/iam/index.js'),
  ])
  const region = deployment.get('Region')
  return { auth: iam({ scopes, region, credentials: await operatorCredentials(region) }) }
}

/** A client's options for calling the target with these scopes. */
export async function accessTo(
  target: Target,
  flags: Pick<TargetFlags, 'token'>,
  scopes: readonly string[] = ['earmark/read'],
): Promise<Access & { forgetToken?: () => void }> {
  const signed = await operatorAccess(target, flags, scopes)
  if (signed) return signed
  const token = renewedToken(target, flags, scopes)
  // A runtime in memory has a new signing key after a restart. A stack's tokens last until they expire.
  return target.isLocal && !flags.token ? { token, forgetToken: token.forget } : { token }
}
