import { describe, expect } from 'vitest'
import { entryKey, holdKey } from '../../shared/store/format/keys.js'
import { audited, type Earmark, ok, once, refused, times, type WalletCalls } from '../support/index.js'
import { tableOf } from '../support/table.js'

/** A hold of `count` entries, with others of its wallet's before, between and after them. */
async function meter(earmark: Earmark, count: number): Promise<WalletCalls> {
  const ada = await earmark.funded('100000')
  await ok(ada.hold('h', '1000'))
  for (let n = 1; n < count; n += 10) {
    await earmark.clock(n)
    const steps = times(Math.min(10, count - n), (at) => [
      ...times(at % 3, (other) => ada.command('hold', { ref: `other-${n + at}-${other}`, amount: '1' })),
      ada.command('capture', { ref: 'h', amount: '1', final: false, key: `${n + at}` }),
    ])
    await earmark.runAll(steps.flat())
  }
  await ok(ada.debit('1'))
  return ada
}

async function expectWholeStory(ada: WalletCalls, count: number): Promise<void> {
  const story = (await ada.entries()).filter(({ hold }) => hold?.ref === 'h')
  expect(story).toHaveLength(count)
  for (const limit of [1, 3, 16, 1000]) {
    const pages = await ada.caller.pages(`${ada.holdPath('h')}/entries?limit=${limit}`)
    expect(pages.flat()).toEqual(story)
    expect(pages).toHaveLength(Math.ceil(count / limit))
  }
}

const editHold = async (earmark: Earmark, ada: WalletCalls, fields: object) => {
  const table = tableOf(earmark)
  const { data } = await table.get(holdKey(ada, 'h'))
  await table.change(holdKey(ada, 'h'), { data: JSON.stringify({ ...JSON.parse(data), ...fields }) })
}

describe("a hold's entries", () => {
  for (const count of [1, 2, 16, 37]) {
    once(`all ${count} are listed in order, in pages of any size`, async (earmark) => {
      await expectWholeStory(await meter(earmark, count), count)
    })

    once(`all ${count} are found for a hold that has no trail`, async (earmark) => {
      const ada = await meter(earmark, count)
      await editHold(earmark, ada, { trail: undefined })
      await expectWholeStory(ada, count)
    })
  }

  once('a trail that an older release left behind is given up, and never followed', async (earmark) => {
    const ada = await meter(earmark, 2)
    await editHold(earmark, ada, { trail: [1, 2] })
    await expectWholeStory(ada, 2)
    await ok(ada.settle('h'))
    await expectWholeStory(ada, 3)
  })

  audited('an expiry is listed once it is recorded', async (earmark) => {
    const ada = await earmark.funded('9')
    await ok(ada.hold('h', '9', { expiresIn: 1 }))
    const types = async () => (await earmark.list(`${ada.holdPath('h')}/entries`)).map(({ type }) => type)
    await earmark.clock(1000)
    expect(await types()).toEqual(['hold.placed'])
    await earmark.sweep()
    expect(await types()).toEqual(['hold.placed', 'hold.expired'])
    await refused(earmark.get(`${ada.holdPath('none')}/entries`), '404 HOLD_NOT_FOUND')
  })

  once('damage is an error, never a shorter story', async (earmark) => {
    const ada = await meter(earmark, 2)
    const story = () => refused(earmark.get(`${ada.holdPath('h')}/entries`), '500 INTERNAL_ERROR')
    await editHold(earmark, ada, { trail: [2, 1, 3] })
    expect((await story()).detail).toContain("isn't the hold's")
    await tableOf(earmark).remove(entryKey(ada, 3))
    expect((await story()).detail).toContain('is missing')
  })
})
