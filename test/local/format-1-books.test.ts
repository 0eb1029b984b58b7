import { expect, onTestFinished, test } from 'vitest'
import { folderWith, recorded } from '../fixtures/recorded.js'
import { deploy } from '../support/deployment.js'
import { expectCleanAudit, ok, refused, START, startEarmark } from '../support/index.js'

// In the fixture it is noon on 2 January in UTC, and the books are closed through the 1st.
const { fixture, commits, open } = recorded(1)
const withZone = (timeZone?: string) => ({ ...fixture.ledgers, usd: { ...fixture.ledgers.usd, timeZone } })

async function upgraded(time = fixture.now) {
  const { data } = folderWith(commits())
  const earmark = await startEarmark({ data, config: { ledgers: fixture.ledgers } }, Date.parse(time) - START)
  onTestFinished(() => earmark.stop())
  return { earmark, deployIn: (timeZone?: string) => deploy(earmark.runtime, withZone(timeZone)).admin }
}

const bookedOn = async (caller) => (await ok(caller.wallet().credit('1'))).entry.bookedOn
const fault = async (reply) => (await refused(reply, '500 INTERNAL_ERROR')).detail

test('an old wallet has a statement, and an old hold its story', async () => {
  const ada = (await open()).client.wallet('usd', 'ada')
  await ada.capture('card', { amount: 1n, final: true })
  expect((await ada.holdEntries('card').toArray()).map(({ type }) => type.slice(5)).join()).toBe(
    'placed,adjusted,captured,refunded,captured',
  )
  const { opening, closing } = await ada.statement({ from: '2030-01-02', through: '2030-01-02' }).page()
  expect([opening.balance, closing.balance]).toEqual([97600n, 86099n])
})

test.each([true, false])('an old ledger takes a zone once (written to since the upgrade: %s)', async (isWritten) => {
  const { earmark, deployIn } = await upgraded()
  if (isWritten) expect(await bookedOn(earmark)).toBe('2030-01-02')
  expect(await bookedOn(deployIn('Pacific/Auckland'))).toBe('2030-01-03')
  for (const other of [undefined, 'Asia/Tokyo'])
    expect(await fault(deployIn(other).wallet().credit('1'))).toContain('keeps its days in Pacific/Auckland')
  await expectCleanAudit(earmark)
})

test("it can't while today is closed there", async () => {
  const { earmark, deployIn } = await upgraded('2030-01-03T00:20:00Z')
  await ok(earmark.wallet().credit('7'))
  await ok(earmark.closePeriod('2030-01-02'))
  const west = deployIn('America/Los_Angeles')
  expect(await fault(west.wallet().credit('1'))).toMatch(/it is 2030-01-02 there, and the books are closed/)
  expect(await bookedOn(earmark)).toBe('2030-01-03')

  await earmark.clock(Date.parse('2030-01-03T08:00:00Z') - START)
  expect(await bookedOn(west)).toBe('2030-01-03')
  // Two of these were booked by UTC's day, when it was still the 2nd in Los Angeles.
  const { data } = await ok(west.get(`${west.wallet().path}/statement?from=2030-01-03&through=2030-01-03`))
  expect(data.map(({ amount }) => amount)).toEqual(['7', '1', '1'])
  await expectCleanAudit(earmark)
})

test("an instance that still counts UTC's days can't close one that isn't over in the new zone", async () => {
  const { earmark, deployIn } = await upgraded('2030-01-03T00:20:00Z')
  await bookedOn(earmark)
  expect(await bookedOn(deployIn('America/Los_Angeles'))).toBe('2030-01-02')
  expect(await fault(earmark.closePeriod('2030-01-02'))).toContain('keeps its days in America/Los_Angeles')
})
