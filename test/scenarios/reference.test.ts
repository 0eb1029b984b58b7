import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../shared/contract/limits.js'
import { PROBLEMS } from '../../shared/contract/problems.js'
import { ROUTES, routeKey } from '../../shared/contract/routes.js'
import { ORDER_EVENTS } from '../../shared/orders/order.js'
import { ENTRY_TYPES } from '../../shared/wallets/entry.js'

const page = (name: string) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8')
const missingFrom = (text: string, wanted: string[]) => wanted.filter((each) => !text.includes(each))

describe('the reference', () => {
  test('has every route, code and limit', () => {
    const { getWallet, getHold } = ROUTES
    const routes = Object.values(ROUTES).map(
      (route) => `\`${routeKey(route).replace(getHold.path, 'HOLD').replace(getWallet.path, 'WALLET')}\``,
    )
    const codes = Object.entries(PROBLEMS).map(([code, [status]]) => `${status} ${code}`)
    const listed = [...page('api.md').matchAll(/^\| (\d{3}) \| (.*?) \|/gm)].flatMap(([, status, cell]) =>
      cell.match(/\w+/g).map((code) => `${status} ${code}`),
    )
    expect(listed.sort()).toEqual(codes.sort())
    const [, limits] = page('api.md').split('## Limits')
    expect(missingFrom(page('api.md') + page('orders.md'), routes)).toEqual([])
    expect(
      missingFrom(
        limits,
        Object.values(LIMITS).map((limit) => ` ${limit.toLocaleString('en')} `),
      ),
    ).toEqual([])
  })

  test('has every event', () => {
    const firstCells = page('events.md')
      .match(/^\| .*? \|/gm)
      .join()
    const types = [...ENTRY_TYPES, ...ORDER_EVENTS].map((type) => `\`${type}\``)
    expect(missingFrom(firstCells, types)).toEqual([])
  })
})
