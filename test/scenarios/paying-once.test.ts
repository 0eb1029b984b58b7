import { expect } from 'vitest'
import { expectBooksToBalance } from '../support/books.js'
import { at, invalid, MINUTE, ok, refused, scenario } from '../support/index.js'

const permutations = (list) =>
  list.length < 2
    ? [list]
    : list.flatMap((first, at) => permutations(list.toSpliced(at, 1)).map((rest) => [first, ...rest]))

for (const [op, problem] of [
  ['settle', '409 HOLD_CLOSED'],
  ['release', '409 HOLD_CLOSED'],
  ['hold', '409 HOLD_CONFLICT'],
]) {
  scenario(`an atomic batch whose ${op} is done already applies nothing under new keys`, async (earmark) => {
    const [ada, seats] = [await earmark.funded('8000'), await earmark.funded('1', 'seats', 'stock')]
    if (op !== 'hold') await ok(seats.hold('cart', '1'))
    const pay = (key) =>
      earmark.batch(
        [
          ada.command('debit', { amount: '4000', key }),
          seats.command(op, { ref: 'cart', key, amount: op === 'hold' ? '1' : undefined }),
        ],
        true,
      )

    const first = await ok(pay('first'))
    await refused(pay('second'), problem, { index: 1 })
    expect(await ok(pay('first'))).toEqual(first)
    expect(await ada.read()).toMatchObject({ balance: '4000' })
  })
}

for (const op of ['settle', 'release']) {
  scenario(
    `a ${op} with nothing to do checks expectedVersion under a new key, and not without one`,
    async (earmark) => {
      const ada = await earmark.funded('10')
      await ok(ada.hold('h', '10'))
      await ok(ada[op]('h', { expectedVersion: 1 }))

      expect((await ok(ada[op]('h', { expectedVersion: 1 }))).entry).toBeNull()
      await refused(ada[op]('h', { expectedVersion: 1 }, 'new'), '409 VERSION_CONFLICT', { expectedVersion: 1 })
      expect((await ok(ada[op]('h', { expectedVersion: 2 }, 'new'))).entry).toBeNull()
    },
  )
}

scenario(
  'usage is billed alike in any order, whichever report is final and whenever the hold expires',
  async (earmark) => {
    const reports = [{ amount: '600' }, { amount: '400' }, { amount: '300', final: true }, 'lapse']
    let minutes = 0
    for (const [index, steps] of permutations(reports).entries()) {
      const wallet = await earmark.funded('5000', `w${index}`)
      await ok(wallet.hold('job', '1000', { expiresIn: 60 }))
      for (const step of steps) {
        if (step === 'lapse') await earmark.clock(++minutes * MINUTE)
        else await ok(wallet.capture('job', step.amount, { ...step, overage: true }))
      }
      await refused(wallet.capture('job', '300', { final: true, overage: true }), '409 HOLD_CLOSED')
      expect(await wallet.read(), JSON.stringify(steps)).toMatchObject({ balance: '3700', held: '0' })
    }
  },
)

scenario('a settle is the final capture, and only overage is billed after it', async (earmark) => {
  const ada = await earmark.funded('5000')
  await ok(ada.hold('job', '1000'))
  await ok(ada.settle('job'))

  await refused(ada.capture('job', '5', { final: true, overage: true }), '409 HOLD_CLOSED')
  await refused(ada.capture('job', '0', { final: true }), '409 HOLD_CLOSED')
  await refused(ada.capture('job', '5'), '409 HOLD_CLOSED')
  const { hold } = await ok(ada.capture('job', '5', { overage: true }))
  expect(hold).toMatchObject({ status: 'captured', captured: '1000', overage: '5' })
})

scenario('a job that used nothing, or exactly what was held, finishes with a final capture of 0', async (earmark) => {
  const ada = await earmark.funded('500')
  await ok(ada.hold('idle', '200'))
  await invalid(ada.capture('idle', '0'), 'amount', /unless the capture is final/)
  const { wallet, hold, entry } = await ok(ada.capture('idle', '0', { final: true }))
  expect(wallet).toMatchObject({ balance: '500', available: '500' })
  expect(hold).toMatchObject({ status: 'captured', captured: '0', released: '200' })
  expect([entry.amount, entry.legs, entry.journalSeq]).toEqual(['0', undefined, undefined])

  await ok(ada.hold('exact', '200'))
  await ok(ada.capture('exact', '200'))
  await ok(ada.capture('exact', '0', { final: true }))
  await refused(ada.capture('exact', '0', { final: true }), '409 HOLD_CLOSED')
  await expectBooksToBalance(ada)
})

scenario('adjust takes expiresIn, counted from when it applies', async (earmark) => {
  const ada = await earmark.funded('500')
  await ok(ada.hold('job', '200', { expiresIn: 120 }))
  await earmark.clock(MINUTE)
  const first = await ok(ada.adjust('job', { expiresIn: 120 }, 'beat'))
  expect(first.hold.expiresAt).toBe(at(3 * MINUTE))

  await earmark.clock(2 * MINUTE)
  expect(await ok(ada.adjust('job', { expiresIn: 120 }, 'beat'))).toEqual(first)
  await invalid(ada.adjust('job', { expiresIn: 1, expiresAt: at(9 * MINUTE) }), 'expiresIn')
})

scenario('a posting is not booked in a year that is a slip of the hand', async (earmark) => {
  await invalid(earmark.wallet().credit('1', { bookedOn: '0227-01-02' }), 'bookedOn', /1970/)
  await invalid(earmark.closePeriod('1969-12-31'), 'closedThrough', /1970/)
  await ok(earmark.wallet().credit('1', { bookedOn: '1970-01-01' }))
})
