// Never run. test/recipes/docs.test.ts compiles it, which fails if the types let one of these through.
import type { Client } from '../../shared/client/index.js'

export async function misuses(client: Client) {
  const ada = client.wallet('usd', 'ada')
  // @ts-expect-error A number may be 30.00 or 0.30.
  await ada.credit({ amount: 30 })
  // @ts-expect-error A capture says whether it is final.
  await ada.capture('r', { amount: 1n })
  // @ts-expect-error A number may be seconds or milliseconds.
  await ada.hold('r', { amount: 1n, expiresAt: 1 })
  // @ts-expect-error A settle names its hold.
  await client.batch([{ op: 'settle', ledger: 'usd', wallet: 'ada' }])

  const result = await ada.hold('r', { amount: 1n })
  // @ts-expect-error It may have been refused.
  result.entry
  // @ts-expect-error Not every refusal has this number.
  if (!result.ok) result.available satisfies bigint
  if (result.ok) result.hold.remaining satisfies bigint
}
