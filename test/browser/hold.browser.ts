import { afterAll, beforeAll, expect, test } from 'vitest'
import type { LocalEarmark } from '../../infra/tools/local/index.js'
import { unwrap } from '../../shared/client/index.js'
import { startShop } from './shop.js'
import { act, button, link, region, textOf, useBrowser } from './tab.js'

const open = useBrowser()
let local: LocalEarmark
beforeAll(async () => {
  local = await startShop()
})
afterAll(() => local.stop())

const urlOf = (id: string, ref?: string) => `${local.url}/console/wallets/usd/${id}${ref ? `/holds/${ref}` : ''}`

async function funded(id: string) {
  const wallet = local.client.wallet('usd', id)
  await wallet.credit({ amount: 10000n })
  return wallet
}

test('a closed hold opens by its typed ref, with its payees and only its own entries', async () => {
  const wallet = await funded('guest')
  await wallet.hold('room', { amount: 3000n, reference: 'stay_9' })
  await wallet.hold('other', { amount: 100n })
  await wallet.adjust('room', { amount: 4000n })
  await wallet.capture('room', { amount: 2000n, final: true, payees: [{ wallet: 'host', percent: '90' }] })
  await wallet.refund('room', { amount: 1000n, reason: 'No hot water' })

  const page = await open(urlOf('guest'))
  await page.getByLabel('Any hold, by its ref').fill(' "room" ')
  await page.keyboard.press('Enter')
  await textOf(region(page, 'State')).toMatch(
    /^room captured 40.00 .* Reference stay_9 Paid to wallet host 18.00 gave back 9.00/,
  )
  await textOf(page.locator('.what b')).toBe('Held for room Hold changed for room Payment for room Refund for room')
  await textOf(region(page, 'History')).toContain('Its amount went from 30.00 to 40.00.')

  await link(page, 'wallet host').click()
  await page.waitForURL(urlOf('host'))
  await link(region(page, 'History'), 'room').first().click()
  await page.waitForURL(urlOf('guest', 'room'))
})

test('its page adjusts, captures, releases and refunds it', async () => {
  const wallet = await funded('actor')
  await wallet.hold('h', { amount: 3000n })
  const page = await open(urlOf('actor'))
  await link(region(page, 'Holds'), 'h').click()
  const state = textOf(region(page, 'State'))

  const unchanged = await act(page, 'Adjust')
  await textOf(unchanged.getByRole('alert')).toBe('Nothing has been changed.')
  await button(unchanged, 'Close').click()
  await act(page, 'Adjust', { 'New whole amount': '40' })
  await state.toContain('remaining 40.00')
  await act(page, 'Capture', { Amount: '15' })
  await state.toContain('remaining 25.00')
  await act(page, 'Release')
  await state.toContain('h released')
  await act(page, 'Refund')
  await state.toContain('Refunded 15.00')
  expect(await region(page, 'State').getByRole('button').count()).toBe(0)
  expect((await wallet.get()).available).toBe(10000n)
})

test('a share that waits opens by its link and by its ref, and offers only what it can take', async () => {
  const payees = [{ wallet: 'seller', amount: 900n, availableAt: '2030-04-01T00:00:00Z' }]
  unwrap(await (await funded('payer')).debit({ amount: 1000n, payees }))
  const [{ ref }] = await local.client.wallet('usd', 'seller').holds().toArray()

  const page = await open(urlOf('seller'))
  await link(region(page, 'History'), 'waiting payment').last().click()
  await page.waitForURL(urlOf('seller', ref))
  await link(page, 'usd / seller').click()
  await page.getByLabel('Any hold, by its ref').fill(ref)
  await page.keyboard.press('Enter')
  await textOf(region(page, 'State').getByRole('button')).toBe('Release Adjust')
  await textOf(region(page, 'History')).toContain('hold.placed')

  await button(page, 'Adjust').click()
  await page.getByLabel('Expires in').selectOption('1 day')
  await button(page.getByRole('dialog'), 'Adjust').click()
  await textOf(region(page, 'State')).toContain('Waiting until 2030-03-02 09:00:00 UTC.')
  await textOf(region(page, 'History')).toContain(
    'Its deadline moved from 2030-04-01 00:00:00 UTC to 2030-03-02 09:00:00 UTC.',
  )
})

test("an order's hold leads to its order, and has no buttons", async () => {
  await funded('shopper')
  const basket = { customer: 'shopper', ledger: 'usd', total: 100n, shipBy: '2031-01-01T00:00:00Z', approve: true }
  unwrap(await local.client.orders.place('o1', basket))
  const page = await open(urlOf('shopper', 'o1'))
  await textOf(region(page, 'State')).toContain('only through its order')
  expect(await region(page, 'State').getByRole('button').count()).toBe(0)
  await link(region(page, 'State'), 'o1').first().click()
  await textOf(region(page, 'Status')).toContain('Status approved')
})

test('an unknown ref says so, and an expiry that has no entry yet is not left out', async () => {
  const wallet = await funded('late')
  const page = await open(urlOf('late', 'soon'))
  await textOf(page.getByRole('main')).toContain('This wallet has never had a hold “soon”.')
  await wallet.hold('soon', { amount: 100n, expiresIn: 60 })
  await local.clock.advance(60_000)
  await textOf(region(page, 'History')).toContain('The entry for that hasn’t been written yet.')
  await wallet.credit({ amount: 1n })
  await textOf(page.locator('.what b')).toBe('Held for soon Hold ran out for soon')
})
