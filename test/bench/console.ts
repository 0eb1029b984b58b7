import { launch } from '../browser/chromium.js'
import { median, printTable } from './report.js'
import { smallAndLarge } from './tables.js'

const PARTS = { Totals: '.figures', History: '.entries', Chart: 'canvas' }

/** Runs in the page, and notes when each part first shows. */
const WATCH = `window.shown = {}
  new MutationObserver(() => {
    for (const [name, selector] of Object.entries(${JSON.stringify(PARTS)})) {
      if (document.querySelector(selector)) shown[name] ??= performance.now()
    }
  }).observe(document, { childList: true, subtree: true })`

/** A wallet's page in Chromium, from the start of navigation. */
export async function consolePage() {
  const browser = await launch()
  const page = await browser.newPage()
  await page.addInitScript(WATCH)
  const rows = []
  for (const { url, holds } of Object.values(await smallAndLarge())) {
    const samples = []
    for (let round = 0; round < 7; round++) {
      await page.goto(`${url}/console/wallets/usd/subject`)
      for (const selector of Object.values(PARTS)) await page.waitForSelector(selector)
      samples.push(await page.evaluate('shown'))
    }
    const times = Object.keys(PARTS).map((name) => [name, median(samples.map((sample) => sample[name]))])
    rows.push({ 'Entries and open holds': holds, ...Object.fromEntries(times) })
  }
  await browser.close()
  printTable("The console's wallet page, in ms", rows)
}
