import { expect, test } from 'vitest'
import { VirtualTime } from './virtual-time.js'

test('virtual time stands still while any work can run', async () => {
  const time = new VirtualTime()
  const work = async () => {
    for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate)
    return time.elapsed
  }
  const [, finishedAt] = await time.run(() => Promise.all([time.sleep(100), work()]))
  expect({ finishedAt, elapsed: time.elapsed }).toEqual({ finishedAt: 0, elapsed: 100 })
})
