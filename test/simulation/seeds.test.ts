import { expect, test } from 'vitest'
import { play } from './scene.js'
import { simulate } from './simulate.js'
import { Workers } from './workers.js'

// Whole seeds are slow, so seeds.ci.ts has them.
test("a short seed shows no violation and repeats exactly, in the workers' bundle too, and another does something else", async () => {
  const workers = new Workers()
  const [{ cpuSeconds: _, ...bundled }, first] = await Promise.all([
    workers.simulate(5, 300).finally(() => workers.close()),
    simulate(5, 300),
  ])
  expect(first.failure).toBeUndefined()
  expect(first.counts.commits).toBeGreaterThan(100)
  expect(bundled).toEqual(first)
  expect((await simulate(6, 300)).digest).not.toBe(first.digest)
})

test('the checker objects to a balance that no commit made, and shows a trace', async () => {
  const run = play(async (scene) => {
    await scene.do('credit', { amount: '5' })
    const wallet = scene.database.get({ pk: 'wallet#usd#ada', sk: '-' })
    wallet.data = wallet.data.replace('"5"', '"6"')
    await scene.get('wallet')
  })
  await expect(run).rejects.toThrow(/true at no moment.*Trace:.*wallet\.credited usd\/ada #1/s)
})
