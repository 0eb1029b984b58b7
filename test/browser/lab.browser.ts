import { afterAll, beforeAll, expect, test } from 'vitest'
import { STEPS } from '../../infra/tools/console/app/lab/lesson.js'
import { hashSource } from '../../infra/tools/console/source-hash.js'
import type { LocalEarmark } from '../../infra/tools/local/index.js'
import { startShop } from './shop.js'
import { button, figuresOf, textOf, useBrowser } from './tab.js'

const open = useBrowser()
let local: LocalEarmark
beforeAll(async () => {
  local = await startShop()
})
afterAll(() => local.stop())

const BEFORE = 'Go to 1 ms before the deadline'
const ONTO = 'Go to the deadline'
const SWEEP = 'Run the sweeper 5 minutes late'
const BACKDATE = 'Capture 100.00 on 28 February'

// biome-ignore format: a table
const BRANCHES: [step: string, presses: string[], figures: string, entries: number, says: string][] = [
  ['reserve', [], '976.00 0.00 976.00', 1, 'Nothing is reserved yet'],
  ['reserve', ['Reserve 300.00'], '976.00 300.00 676.00', 2, 'Recorded hold.placed for 300.00'],
  ['capture', ['Capture 120.00'], '856.00 180.00 676.00', 3, 'available stays 676.00'],
  ['capture', ['Capture 120.00', 'Capture 120.00 as final'], '856.00 0.00 856.00', 3, 'captured 120.00 released 180.00'],
  ['capture', ['Capture 120.00 as final'], '856.00 0.00 856.00', 3, 'for 120.00. Being final, it freed the other 180.00.'],
  ['release', ['Release the rest'], '856.00 0.00 856.00', 4, 'Recorded hold.released for 180.00'],
  ['release', ['Capture 100.00 as final'], '756.00 0.00 756.00', 4, 'captured 220.00 released 80.00'],
  ['release', ['Capture 200.00'], '856.00 180.00 676.00', 3, 'EXCEEDS_REMAINING Requested 200.00 USD Remaining 180.00'],
  ['deadline', [BEFORE], '856.00 180.00 676.00', 3, '09:59:59.999 UTC order-1 active'],
  ['deadline', [BEFORE, 'Capture 100.00'], '756.00 80.00 676.00', 4, 'Recorded hold.captured for 100.00'],
  ['deadline', [BEFORE, ONTO], '856.00 0.00 856.00', 3, 'not recorded yet'],
  ['deadline', [ONTO, SWEEP], '856.00 0.00 856.00', 4, 'Recorded hold.expired for 180.00'],
  ['deadline', [ONTO, SWEEP, SWEEP], '856.00 0.00 856.00', 4, 'No entry is written'],
  ['deadline', [ONTO, 'Capture 100.00'], '856.00 0.00 856.00', 4, 'HOLD_EXPIRED'],
  ['deadline', [SWEEP, 'Reset this step'], '856.00 180.00 676.00', 3, '09:00:00.000 UTC order-1 active'],
  ['repeat', ['Repeat the capture'], '856.00 180.00 676.00', 3, 'The original reply is replayed'],
  ['repeat', ['Reuse its key for 50.00'], '856.00 180.00 676.00', 3, 'IDEMPOTENCY_CONFLICT'],
  ['repeat', ['Repeat the hold'], '856.00 180.00 676.00', 3, 'No entry is written'],
  ['period', [BACKDATE], '756.00 80.00 676.00', 4, 'Booked on 2030-02-28'],
  ['period', ['Close February', BACKDATE], '856.00 180.00 676.00', 3, 'PERIOD_CLOSED'],
  ['period', ['Close February', BACKDATE, 'Capture 100.00 today'], '756.00 80.00 676.00', 4, 'captured 220.00'],
]

test.each(BRANCHES)('%s: %j gives %s', async (step, presses, figures, entries, says) => {
  const page = await open(`${local.url}/console/lab#${step}`)
  for (const name of presses) await button(page, name).click()

  await textOf(page.locator('.bench')).toContain(says)
  await figuresOf(page).toEqual(figures.split(' '))
  expect(await page.locator('.entries tbody tr').count()).toBe(entries)
})

test('the first two steps, by keyboard alone, end on the bridge and call no API', async () => {
  const paths: string[] = []
  const page = await open(`${local.url}/console/lab`, {}, (tab) =>
    tab.on('request', (request) => paths.push(new URL(request.url()).pathname)),
  )
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  await figuresOf(page).toEqual(['976.00', '0.00', '976.00'])
  // Three links, the search box and its button, and six steps come first.
  await press(...Array(12).fill('Tab'), 'Enter')
  await figuresOf(page).toEqual(['976.00', '300.00', '676.00'])
  await press('Tab', 'Tab', 'Tab', 'Enter')
  await textOf(page.locator(':focus')).toBe('A capture takes what was set aside')
  await press('Tab', 'Space')

  await textOf(page.locator('.bridge ol')).toBe(
    'Opening balance 976.00 Reserved −300.00 Available before capture 676.00 ' +
      'Capture cuts the balance −120.00 not 556.00 …and cuts what is held +120.00 Available now 676.00',
  )
  expect(paths.filter((path) => !path.startsWith('/console/'))).toEqual([])
})

test.each([BACKDATE, 'Capture 100.00 today'])('after "%s", no capture is on offer whose key is taken', async (name) => {
  const page = await open(`${local.url}/console/lab#period`)
  await button(page, name).click()
  await textOf(page.locator('.choices [aria-disabled=true]')).toBe(`${BACKDATE} Capture 100.00 today`)
})

test('a step explains each word of the trade that it uses', async () => {
  const page = await open(`${local.url}/console/lab`)
  await textOf(page.locator('.bench')).toContain('Its legs say where money moved')
  const explained = new Set<string>()
  for (const { name, title, text } of STEPS) {
    await page.getByRole('navigation', { name: 'Steps' }).getByRole('link', { name }).click()
    await textOf(page.locator('.lesson h2')).toBe(title)
    for (const [word] of text.join(' ').matchAll(/\b(sweeper|ref|key)\b/g)) {
      await textOf(page.locator('.lesson dt')).toMatch(new RegExp(word, 'i'))
      explained.add(word)
    }
  }
  expect(explained.size).toBe(3)
})

test('it shows the hash of the source as it is now', async () => {
  const page = await open(`${local.url}/console/lab`)
  await textOf(page.locator('.hash')).toBe(await hashSource('.', 'shared/wallets'))
})
