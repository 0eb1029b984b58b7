import assert from 'node:assert/strict'
import { launch } from '../browser/chromium.js'
import { median, printTable } from './report.js'
import { smallAndLarge } from './tables.js'

/** Every place has answered, and one of them with a match. */
const searched = (title: string) => `[aria-label=Outcome]:empty ~ [aria-label="${title}"]`

/** By address, the parts to time, each with what shows that it is there. */
const PAGES = {
  'wallets/usd/subject': { 'Wallet: totals': '.figures', 'Wallet: history': '.entries', 'Wallet: chart': 'canvas' },
  'search?q=subject': { 'Search for a customer': searched('This customer’s orders') },
  'search?q=run-1': { 'Search for a reference': searched('Entries in usd with this reference') },
  'wallets/usd/subject/statement': { 'Statement among many holds': '.statement' },
  'wallets/usd/metered/statement': { 'Statement of many captures': '.statement' },
  'wallets/usd/metered/statement?rows=most': { 'The same, 1,000 a page': '.statement' },
}

/** Runs in the page, and notes when each part first shows. */
const watch = (parts: object) => `window.shown = {}
  new MutationObserver(() => {
    for (const [name, selector] of Object.entries(${JSON.stringify(parts)})) {
      if (!(name in shown) && document.querySelector(selector)) shown[name] = performance.now()
    }
  }).observe(document, { childList: true, subtree: true })`

/** The console's pages in Chromium, from the start of navigation. */
export async function consolePage() {
  const tables = Object.values(await smallAndLarge())
  const browser = await launch()
  const rows = []
  for (const [path, parts] of Object.entries(PAGES)) {
    const page = await browser.newPage()
    await page.addInitScript(watch(parts))
    const columns = []
    for (const { url, holds } of tables) {
      const samples = []
      for (let round = 0; round < 7; round++) {
        await page.goto(`${url}/console/${path}`)
        for (const selector of Object.values(parts)) await page.waitForSelector(selector)
        assert.deepEqual(await page.getByRole('alert').allInnerTexts(), [])
        samples.push(await page.evaluate('shown'))
      }
      columns.push({ title: `${holds.toLocaleString('en-US')} holds`, samples })
    }
    await page.close()
    for (const name of Object.keys(parts)) {
      const times = columns.map(({ title, samples }) => [title, median(samples.map((sample) => sample[name]))])
      rows.push({ Shown: name, ...Object.fromEntries(times) })
    }
  }
  await browser.close()
  printTable("The console's pages, in ms", rows)
}
