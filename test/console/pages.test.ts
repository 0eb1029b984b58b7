import { createHash } from 'node:crypto'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { show } from '../../infra/tools/console/app/units.js'
import { sampleSeqs } from '../../infra/tools/console/app/wallet/sample.js'
import { consolePages } from '../../infra/tools/console/serve.js'
import { hashSource } from '../../infra/tools/console/source-hash.js'
import { parseAmount } from '../../shared/client/index.js'

const pages = consolePages()
const get = (path: string) => pages({ method: 'GET', path, query: '', headers: {}, body: Buffer.alloc(0) })

test.each([
  ['/console', 'text/html'],
  ['/console/wallets/usd/app.js', 'text/html'],
  ['/console/assets/app.js', 'text/javascript'],
  ['/console/assets/app.css', 'text/css'],
])('%s is %s, under a policy that allows only its own origin', async (path, type) => {
  const { headers } = (await get(path)) ?? {}
  expect(headers?.['content-type']).toContain(type)
  expect(headers?.['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/)
  expect(headers?.['content-security-policy']).not.toMatch(/unsafe|\*|https?:/)
})

test.each(['/console/assets/../serve.ts', '/console/assets/constructor', '/consoles'])(
  '%s is not served',
  async (path) => {
    expect(await get(path)).toBeUndefined()
  },
)

test("the hash is that of a folder's sources in the order of their paths", async () => {
  const root = await mkdtemp(join(tmpdir(), 'earmark-'))
  onTestFinished(() => rm(root, { recursive: true }))
  await mkdir(join(root, 'src/b'), { recursive: true })
  for (const [name, content] of Object.entries({ 'c.ts': '3', 'b/z.ts': '2', 'a.ts': '1', 'notes.md': 'x' })) {
    await writeFile(join(root, 'src', name), content)
  }
  expect(await hashSource(root, 'src')).toBe(createHash('sha256').update('123').digest('hex'))
})

test.each([201, 384, 385, 100_000, 10 ** 12])('the chart of %i entries reads at most 50, with both ends', (version) => {
  const seqs = sampleSeqs(version)
  expect(seqs.length).toBeGreaterThan(24)
  expect(seqs.length).toBeLessThanOrEqual(50)
  expect([seqs[0], seqs.at(-1)]).toEqual([1, version])
  expect(seqs).toEqual([...new Set(seqs)].sort((a, b) => a - b))
})

test.each([
  [67600n, 2, '676.00'],
  [-5n, 2, '−0.05'],
  [-123456789n, 0, '−123,456,789'],
  [1234567891n, 6, '1,234.567891'],
  [10n ** 30n - 1n, 2, '9,999,999,999,999,999,999,999,999,999.99'],
])('%d with %i places shows as %s', (amount, exponent, shown) => {
  expect(show(amount, { unit: 'USD', exponent })).toBe(shown)
})

test.each([0, 1, 2, 3, 6])('with %i places, every amount can be typed as the pages write it', (exponent) => {
  const unit = { unit: 'USD', exponent }
  for (let digits = 1; digits <= 30; digits++) {
    for (const amount of [3n * 10n ** BigInt(digits - 1), 10n ** BigInt(digits) - 1n]) {
      expect(parseAmount(show(amount, unit), unit)).toBe(amount)
    }
  }
})
