import { expect, test } from 'vitest'
import { simulate } from './simulate.js'

test.each([3, 140034])('seed %i shows no violation', async (seed) => {
  const { failure, counts } = await simulate(seed)
  expect(failure).toBeUndefined()
  expect(counts.commits).toBeGreaterThan(100)
})
