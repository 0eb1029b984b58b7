import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { restart, startShop, trade } from './shop.js'
import { button, figuresOf, region, search, textOf, useBrowser } from './tab.js'

const open = useBrowser()

/** Gives the link that `earmark console` prints. */
async function startConsole(url: string, env = {}): Promise<string> {
  const command = ['--import', 'tsx', 'infra/tools/cli/main.ts', 'console', '--url', url, '--port', '0']
  const cli = spawn(process.execPath, command, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  onTestFinished(() => void cli.kill())
  return /is at (\S+)/.exec(`${await once(cli.stdout, 'data')}`)[1]
}

test('a browser reads nothing until it follows the link, whose secret then goes nowhere else', async () => {
  const stack = await startShop()
  onTestFinished(stack.stop)
  await trade(stack)
  const link = await startConsole(stack.url)
  const [url, secret] = link.split('#secret=')

  const requests: string[] = []
  const page = await open(url, {}, (tab) =>
    tab.on('request', (request) => requests.push(`${request.url()} ${request.headers().referer}`)),
  )
  await textOf(page.getByRole('main')).toMatch(/^Open the link that "earmark console" printed/)
  await textOf(page.getByRole('navigation')).not.toContain(new URL(stack.url).host)

  await page.goto(link)
  await page.getByRole('link', { name: 'ada' }).waitFor()
  expect(page.url()).toBe(url)
  await page.getByRole('link', { name: 'ada' }).click()
  await figuresOf(page).toEqual(['856.00', '180.00', '0.00', '676.00'])
  expect(requests.join()).not.toContain(secret)
  // A cookie would go to every other port too.
  expect(await page.context().cookies()).toEqual([])

  const stranger = await open(page.url())
  await textOf(stranger.getByRole('main')).toMatch(/^Open the link/)
})

test('it reads on after the runtime behind it has restarted', async () => {
  let stack = await startShop()
  onTestFinished(() => stack.stop())
  await trade(stack)
  const page = await open(await startConsole(stack.url))
  await page.getByRole('link', { name: 'ada' }).click()
  await figuresOf(page).toEqual(['856.00', '180.00', '0.00', '676.00'])

  stack = await restart(stack)
  await stack.client.wallet('usd', 'ada').credit({ amount: 500n })
  await button(page, 'Refresh').click()
  await figuresOf(page).toEqual(['5.00', '0.00', '0.00', '5.00'])
  await textOf(page.locator('.refresh')).toMatch(/Read at \d\d:\d\d:\d\d UTC/)
})

test('`earmark console` reads a stack, offers no command, and keeps the token from the browser', async () => {
  const stack = await startShop()
  onTestFinished(stack.stop)
  await trade(stack)
  const token = await stack.token('operator', ['earmark/admin'])
  const link = await startConsole(stack.url, { EARMARK_TOKEN: token })
  const [url, fragment] = link.split('#')

  const traffic: Promise<string>[] = []
  const page = await open(`${url}/wallets/usd/ada#${fragment}`, {}, (tab) =>
    tab.on('response', (response) => {
      const parts = [response.url(), response.request().allHeaders(), response.allHeaders(), response.text()]
      traffic.push(Promise.all(parts).then((all) => JSON.stringify(all)))
    }),
  )
  await figuresOf(page).toEqual(['856.00', '180.00', '0.00', '676.00'])
  await textOf(region(page, 'Holds')).toContain('parcels-12 active')
  await textOf(page.getByRole('main')).not.toContain('Loading…')
  await textOf(page.getByRole('navigation')).toContain(`Read-only · ${new URL(stack.url).host}`)
  expect(await page.getByRole('button').allInnerTexts()).toEqual([
    'Search',
    'Refresh',
    'Active',
    'All',
    'Open',
    'Check',
    'Jump',
  ])

  page.removeAllListeners('response')
  const seen = (await Promise.all(traffic)).join()
  expect(seen).toContain('85600')
  expect(seen).not.toContain(token)

  await stack.client.wallet('usd', 'ada').release('parcels-12')
  await button(page, 'Refresh').click()
  await figuresOf(page).toEqual(['856.00', '0.00', '0.00', '856.00'])

  await stack.client.orders.place('new', { customer: 'ada', ledger: 'usd', total: 1n, shipBy: '2031-01-01T00:00:00Z' })
  await page.goto(`${url}/orders/new`)
  await textOf(region(page, 'Status')).toContain('Status pending')
  expect(await page.getByRole('button').allInnerTexts()).toEqual(['Search', 'Refresh'])

  await search(page, 'pay_81')
  await textOf(region(page, 'Entries in usd with this reference')).toContain('Wallet usd / ada')
  await search(page, 'nobody')
  await textOf(page.getByRole('main')).toContain('Nothing was found.')
  expect(await region(page, 'Blank wallets').count()).toBe(0)

  await page.goto(`${url}/wallets/usd/ada/holds/parcels-12`)
  await textOf(region(page, 'History')).toMatch(/hold.placed .* hold.captured .* hold.released/)
  expect(await page.getByRole('button').allInnerTexts()).toEqual(['Search', 'Refresh'])

  await page.goto(`${url}/wallets/usd/ada/statement?from=2030-03-01&through=2030-03-31`)
  await textOf(region(page, 'Statement')).toContain('Closing 856.00 0.00')
})

test('a search keeps to the ledgers that the token may read, and counts no other as a failure', async () => {
  const stack = await startShop()
  onTestFinished(stack.stop)
  await trade(stack)
  const token = await stack.token('storekeeper', ['earmark/read:stock'])
  const page = await open(await startConsole(stack.url, { EARMARK_TOKEN: token }))
  await page.getByRole('link', { name: 'kettle' }).waitFor()
  await search(page, 'cart_5')
  await textOf(page.locator('h2')).toBe('Entries in stock with this reference')
  await search(page, 'ada')
  await textOf(page.getByRole('status', { name: 'Outcome' })).toMatch(/^Nothing was found/)
})
