import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { launch } from './chromium.js'

/** Gives a function that opens a page. Its test fails if the page throws, breaks its policy or leaves its origin. */
export function useBrowser() {
  let browser: Browser
  beforeAll(async () => {
    browser = await launch()
  })
  afterAll(() => browser.close())

  return async (url: string, options?: BrowserContextOptions, before?: (page: Page) => unknown): Promise<Page> => {
    const page = await browser.newPage(options)
    const faults: string[] = []
    page.setDefaultTimeout(15_000)
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (message) => {
      // Chromium logs every 4xx, and refusals are expected.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load')) faults.push(message.text())
    })
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`Requested ${request.url()}`)
    })
    onTestFinished(async () => {
      await page.close()
      expect(faults).toEqual([])
    })
    await before?.(page)
    await page.goto(url)
    return page
  }
}

/** Waits for what a reader sees there, with each run of white space as one space. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim())

/** The totals from left to right. */
export const figuresOf = (page: Page) => expect.poll(() => page.locator('.figures b').allInnerTexts())

export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true })

/** Holds back the requests that match, until the function that it gives is called. */
export async function stall(page: Page, url: string): Promise<() => void> {
  let resume = () => {}
  const resumed = new Promise<void>((resolve) => {
    resume = resolve
  })
  await page.route(url, (route) => resumed.then(() => route.continue()))
  return resume
}

/** The notice that the page's figures are old. */
export const freshnessOf = (page: Page) => textOf(page.getByRole('status', { name: 'Freshness' }))

export const PHONE = { viewport: { width: 360, height: 560 }, hasTouch: true }

export const link = (within: Page | Locator, name: string) => within.getByRole('link', { name, exact: true })

/** Uses the search box, and waits for the page that it leads to. */
export async function search(page: Page, text: string): Promise<void> {
  await page.getByRole('searchbox').fill(text)
  await Promise.all([page.waitForEvent('load'), page.getByRole('searchbox').press('Enter')])
}

/** Opens a command's form, types into it, and sends it. */
export async function act(page: Page, name: string, fields: Record<string, string> = {}): Promise<Locator> {
  await button(page, name).click()
  const dialog = page.getByRole('dialog')
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text)
  await button(dialog, name).click()
  return dialog
}
