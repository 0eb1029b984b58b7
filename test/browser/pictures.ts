// Draws the pictures in docs/images from the real pages: npx tsx test/browser/pictures.ts
import { launch } from './chromium.js'
import { startShop, trade } from './shop.js'

const [local, browser] = await Promise.all([startShop(), launch()])
try {
  await trade(local)
  const page = await browser.newPage({ viewport: { width: 1120, height: 884 } })
  await page.goto(`${local.url}/console/wallets/usd/ada`)
  await page.locator('canvas').waitFor()
  await page.locator('.loading').first().waitFor({ state: 'detached' })
  await page.getByLabel('Amount').fill('700')
  await page.getByRole('button', { name: 'Check' }).click()
  await page.getByText('short.').waitFor()
  await page.mouse.move(0, 0)
  await page.screenshot({ path: 'docs/images/wallet.png' })

  await page.setViewportSize({ width: 1120, height: 400 })
  await page.goto(`${local.url}/console/wallets/usd/ada/statement`)
  await page.locator('.statement').waitFor()
  await page.screenshot({ path: 'docs/images/statement.png', fullPage: true })

  await page.goto(`${local.url}/console/lab#capture`)
  await page.getByRole('button', { name: 'Capture 120.00', exact: true }).click()
  await page.locator('.bridge').screenshot({ path: 'docs/images/bridge.png' })
} finally {
  await Promise.all([browser.close(), local.stop()])
}
