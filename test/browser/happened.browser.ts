import { afterAll, beforeAll, expect, test } from 'vitest'
import type { LocalEarmark } from '../../infra/tools/local/index.js'
import { unwrap } from '../../shared/client/index.js'
import { startShop } from './shop.js'
import { act, button, figuresOf, link, region, textOf, useBrowser } from './tab.js'

const open = useBrowser()
let local: LocalEarmark
beforeAll(async () => {
  local = await startShop()
})
afterAll(() => local.stop())

const HOUR = 3_600_000

const urlOf = (id: string, rest = '') => `${local.url}/console/wallets/usd/${id}${rest}`
const inHours = (hours: number) => new Date(local.clock.now().getTime() + hours * HOUR)
const shown = (time: Date) => `${time.toISOString().slice(0, 19).replace('T', ' ')} UTC`

test('credit that shrinks is explained before, while and after it does', async () => {
  const wallet = local.client.wallet('usd', 'promo')
  const expiresAt = inHours(1)
  const deadline = `deadline of ${shown(expiresAt)}`
  await wallet.credit({ amount: 5000n })
  await wallet.credit({ amount: 6500n, expiresAt })
  await wallet.hold('cart', { amount: 6000n })

  const page = await open(urlOf('promo'))
  await textOf(region(page, 'Holds')).toContain(`60.00 of what remains is credit with a ${deadline}.`)
  await local.clock.advance(HOUR)
  await figuresOf(page).toEqual(['110.00', '60.00', '0.00', '50.00'])
  await textOf(page.getByRole('main')).toContain(`5.00 USD of credit has passed its ${deadline}`)
  await textOf(region(page, 'Holds')).toContain(`60.00 of what remains is credit that is past its ${deadline}.`)

  await wallet.capture('cart', { amount: 2000n, final: false })
  await textOf(region(page, 'History')).toMatch(
    /Credit written off .* UTC It had passed its deadline of \S+ \S+ UTC. By/,
  )
  await textOf(page.getByRole('main')).not.toContain('once that is recorded')

  await link(region(page, 'Holds'), 'cart').click()
  await region(page, 'State').waitFor()
  const dialog = page.getByRole('dialog')
  for (const [name, warning, amount, how] of [
    ['Release', 'any that is freed is written off at once', '40.00', 'freed'],
    ['Refund', 'Any of it that is refunded is written off at once', '20.00', 'refunded'],
  ]) {
    await button(page, name).click()
    await textOf(dialog.locator('.warning')).toMatch(new RegExp(`^${amount} of .* past its ${deadline}.* ${warning}`))
    await button(dialog, name).click()
    const last = textOf(page.getByRole('row').last())
    await last.toContain(`It had passed its ${deadline}. It was ${how} from cart too late to be used again. Hold cart`)
    await last.toMatch(new RegExp(`Credit written off .* ${amount} 50.00 0.00 50.00$`))
  }
  await textOf(page.locator('[data-name=Available]').filter({ hasNotText: '50.00' })).toBe('55.00')

  await page.goto(urlOf('promo', '/statement'))
  await textOf(page.locator('.statement')).toContain(
    `Credit written off It had passed its ${deadline}. It was freed from cart`,
  )
})

test('an order says what each step changed, and its statement names it', async () => {
  const { orders } = local.client
  const [shipBy, later] = [inHours(24), inHours(48)]
  const wallet = local.client.wallet('usd', 'ann')
  const place = (id: string, total: bigint, approve = true) =>
    orders.place(id, { customer: 'ann', ledger: 'usd', total, shipBy, approve })
  await wallet.credit({ amount: 20000n })
  unwrap(await place('big', 9000n))
  unwrap(await orders.amend('big', 'a1', { total: 12000n }))
  unwrap(await orders.extend('big', { shipBy: later }))
  unwrap(await orders.shipment('big', 'p1', { total: 2500n }))
  unwrap(await orders.ship('big'))
  unwrap(await place('short', 1000n))
  unwrap(await orders.shipment('short', 'p1', { total: 400n }))
  unwrap(await orders.shipment('short', 'end', { final: true }))
  await wallet.credit({ amount: 700n, expiresAt: inHours(0.5) })
  unwrap(await place('promoted', 1000n))
  unwrap(await place('never', 100n, false))
  unwrap(await orders.cancel('never', { reference: 'ticket_7' }))
  const [shipped, charged] = [shown(inHours(0)), shown(inHours(1))]
  await local.clock.advance(HOUR)
  await local.deliver()
  unwrap(await orders.refund('big', 'r1', { total: 100n }))
  unwrap(await wallet.refund('big', { amount: 500n, reason: 'Goodwill' }))

  const page = await open(`${local.url}/console/orders/big`)
  await textOf(region(page, 'Parcels').getByRole('listitem').last()).toMatch(
    new RegExp(`^All the rest shipped ${shipped} usd / ann 95.00 USD .* charged At ${charged}`),
  )
  await textOf(region(page, 'History')).toContain('usd / ann from 90.00 to 120.00 USD')
  await textOf(region(page, 'History')).toContain(
    `The deadline to ship moved from ${shown(shipBy)} to ${shown(later)}.`,
  )
  await textOf(region(page, 'Returns')).toContain(`Refunded straight from a hold ${charged} usd / ann 5.00 USD`)
  await link(page, 'Refunded straight from a hold').click()
  await page.waitForURL(urlOf('ann', '/holds/big'))

  await page.goto(`${local.url}/console/orders/short`)
  await textOf(region(page, 'History')).toContain('Closed with nothing more shipped (end)')
  await textOf(region(page, 'Parcels').locator('b')).toBe('Parcel p1 shipped')

  await page.goto(`${local.url}/console/orders/promoted`)
  await button(page, 'Cancel order').click()
  await textOf(page.getByRole('dialog')).toContain('7.00 of what remains is credit that is past its deadline')
  await button(page.getByRole('dialog'), 'Cancel order').click()
  await textOf(region(page, 'Status')).toContain('Status cancelled')
  await local.deliver()
  await textOf(region(page, 'Funds in usd / ann')).toMatch(/7.00 that was freed .* was written off/)

  await page.goto(`${local.url}/console/orders/never`)
  await textOf(region(page, 'History')).toContain('Reference ticket_7')
  expect(await link(page, 'ticket_7').count()).toBe(0)

  await page.goto(urlOf('ann', '/statement'))
  await page.emulateMedia({ media: 'print' })
  await textOf(page.locator('.statement')).toMatch(/Order big −25.00 .* Refund for order big Reason Goodwill \+5.00/)
  await textOf(page.locator('.statement')).not.toMatch(/hold\.|wallet\.|#/)
})

test('a refunded overage is not the debt, and the history shows what is owed', async () => {
  const wallet = local.client.wallet('usd', 'meter')
  await wallet.credit({ amount: 100n })
  await wallet.hold('job', { amount: 100n })
  await wallet.charge({ amount: 5000n })
  unwrap(await wallet.capture('job', { amount: 4100n, final: true, overage: true }))
  unwrap(await wallet.refund('job', { amount: 4000n }))

  const page = await open(urlOf('meter'))
  await page.getByLabel('Amount').fill('1')
  await page.keyboard.press('Enter')
  await textOf(page.getByRole('list', { name: 'Owed' })).toMatch(/^Owed for entry 3: Charge On \S+ \S+ UTC 50.00 USD$/)
  await textOf(page.locator('[data-name=Owed]')).toBe('50.00 90.00 90.00 50.00 0.00 0.00')
})

test('a seller sees who paid, how long it waits, and their share of a refund', async () => {
  const buyer = local.client.wallet('usd', 'bea')
  const availableAt = inHours(1)
  await buyer.credit({ amount: 3000n })
  await buyer.hold('sale', { amount: 3000n })
  unwrap(await buyer.settle('sale', { payees: [{ wallet: 'sol', availableAt }] }))
  unwrap(await buyer.refund('sale', { amount: 1000n }))

  const page = await open(urlOf('sol', '?holds=all'))
  const holds = textOf(region(page, 'Holds').getByRole('article'))
  await holds.toContain(`Payment from bea waiting 20.00 Waiting until ${shown(availableAt)}.`)
  await local.clock.advance(HOUR)
  await holds.toContain(`Payment from bea available 20.00 Available since ${shown(availableAt)}.`)

  const seller = local.client.wallet('usd', 'sol')
  for (const ref of ['h9', 'h10']) await seller.hold(ref, { amount: 1n })
  await holds.toMatch(/^h10 .* h9 .* Payment from bea/)
  await textOf(page.locator('.what b')).toBe(
    'Held for h10 Held for h9 Payment available Share of a refund to bea Waiting payment lowered, to refund bea ' +
      `Waiting until ${shown(availableAt)} Payment from bea`,
  )
  await textOf(page.getByRole('main')).not.toContain('.wait-')
})

test('a hold names its budgets, a refusal says how much room is left, and each budget has a page', async () => {
  const wallet = local.client.wallet('usd', 'team')
  const budgets = [{ id: 'member:kim', per: 'day', max: 5000n }] as const
  await wallet.credit({ amount: 10000n })
  unwrap(await wallet.debit({ amount: 1000n, budgets }))
  unwrap(await wallet.hold('h', { amount: 3000n, budgets }))
  await local.clock.advance(24 * HOUR)

  const page = await open(urlOf('team', '/holds/h'))
  await textOf(region(page, 'State')).toContain('Budget member:kim, at most 50.00 a day')
  const dialog = await act(page, 'Adjust', { 'New whole amount': '45' })
  await textOf(dialog.getByRole('alert')).toMatch(/BUDGET_EXCEEDED .* Used 40.00 USD .* It has room for 10.00 USD more/)
  await dialog.getByLabel('New whole amount').fill('40')
  await button(dialog, 'Adjust').click()
  await dialog.waitFor({ state: 'detached' })

  await link(region(page, 'State'), 'member:kim').click()
  await figuresOf(page).toEqual(['10.00', '40.00', '50.00'])
  await button(page, 'Later').click()
  await figuresOf(page).toEqual(['0.00', '0.00', '0.00'])
  await textOf(page.locator('h2')).toBe(`${shown(inHours(0)).slice(0, 10)}, in UTC`)
})

test('a wallet shows its alert levels, and the entry that fell below one', async () => {
  const wallet = local.client.wallet('nzd', 'low')
  await wallet.credit({ amount: 5000n })
  const page = await open(`${local.url}/console/wallets/nzd/low`)
  const main = textOf(page.getByRole('main'))
  await main.toContain('Alerts below 1.00, as for the ledger')

  unwrap(await wallet.update({ alertBelow: [2000n] }))
  unwrap(await wallet.hold('h', { amount: 4000n }))
  await figuresOf(page).toEqual(['50.00', '40.00', '0.00', '10.00'])
  await main.not.toContain('This wallet is low')
  unwrap(await wallet.capture('h', { amount: 3500n, final: true }))
  await local.deliver()
  await main.toContain('Alerts below 20.00 This wallet is low. Counting what is held, it has 15.00 NZD')
  await textOf(page.getByRole('row').filter({ hasText: 'Payment for h' })).toContain('Alert fell below 20.00')
  await textOf(region(page, 'Events')).toContain('wallet.low below 20.00 in nzd / low 2030')
})
