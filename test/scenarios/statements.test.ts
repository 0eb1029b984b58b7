import { describe, expect } from 'vitest'
import { LIMITS } from '../../shared/contract/limits.js'
import { entryKey, walletKey } from '../../shared/store/format/keys.js'
import { audited, DAY, invalid, type Json, ok, once, refused, times, type WalletCalls } from '../support/index.js'
import { tableOf } from '../support/table.js'

const pathOf = (wallet: WalletCalls, from: string, through: string, more = '') =>
  `${wallet.path}/statement?from=2030-${from}&through=2030-${through}${more}`

/** As `'opening/owed seqs closing/owed'`. */
async function summary(wallet: WalletCalls, from: string, through: string): Promise<string> {
  const { opening, closing, data, next } = await ok(wallet.caller.get(pathOf(wallet, from, through)))
  expect(next).toBeNull()
  return [
    `${opening.balance}/${opening.owed}`,
    ...data.map(({ seq }) => seq),
    `${closing.balance}/${closing.owed}`,
  ].join(' ')
}

function sumOf(entries: Json[]) {
  const on = (account: string, side: string) =>
    entries
      .flatMap(({ legs }) => legs.filter((leg) => leg.account === account))
      .reduce((sum, leg) => sum + (leg.side === side ? 1 : -1) * Number(leg.amount), 0)
  return { balance: `${on('wallet:ada', 'credit')}`, owed: `${on('receivable', 'debit')}` }
}

describe('statements', () => {
  once('a credit that is backdated after the month has ended counts in that month', async (earmark) => {
    const ada = await earmark.funded('8501')
    await ok(ada.hold('h', '1'))
    await earmark.clock(18 * DAY)
    await ok(ada.debit('2700'))
    await ok(ada.credit('5000', { bookedOn: '2030-03-31' }))
    await ok(ada.credit('7', { bookedOn: '2030-02-01' }))

    expect(await summary(ada, '03-01', '03-31')).toBe('7/0 1 4 13508/0')
    expect(await summary(ada, '04-01', '04-30')).toBe('13508/0 3 10808/0')
    expect(await summary(ada, '03-16', '03-30')).toBe('8508/0 8508/0')
    expect(await summary(ada, '01-01', '01-31')).toBe('0/0 0/0')
    expect(await summary(ada, '12-01', '12-31')).toBe('10808/0 10808/0')
    expect(await summary(earmark.wallet('nobody'), '01-01', '12-31')).toBe('0/0 0/0')
  })

  once('a debt counts from its day, and a backdated debit can take a past day below zero', async (earmark) => {
    const ada = earmark.wallet()
    await ok(ada.charge('30'))
    await earmark.clock(DAY)
    await ok(ada.credit('100'))
    await ok(ada.debit('20', { bookedOn: '2030-03-15' }))

    expect(await summary(ada, '03-15', '03-15')).toBe('0/0 1 4 -20/30')
    expect(await summary(ada, '03-16', '03-16')).toBe('-20/30 2 3 50/0')
  })

  once('its pages are of one version of the wallet, and none is empty', async (earmark) => {
    const ada = earmark.wallet()
    const credits = (count: number, name: string, bookedOn?: string) =>
      times(count, (n) => ada.command('credit', { amount: '1', key: `${name}${n}`, bookedOn }))
    await earmark.runAll([
      ...credits(3, 'a', '2030-03-01'),
      ...credits(200, 'b'),
      ...credits(2, 'c', '2030-03-01'),
      ...credits(9, 'd'),
    ])

    const path = pathOf(ada, '03-01', '03-01', '&limit=2')
    const pages = [await ok(earmark.get(path))]
    await ok(ada.credit('1000', { bookedOn: '2030-03-01' }))
    while (pages.at(-1).next) pages.push(await ok(earmark.get(`${path}&cursor=${pages.at(-1).next}`)))
    expect(pages.map(({ data }) => data.map(({ seq }) => seq))).toEqual([[1, 2], [3, 204], [205]])
    expect(pages.map(({ opening, closing }) => `${opening.balance} ${closing.balance}`)).toEqual(times(3, () => '0 5'))
    await invalid(earmark.get(pathOf(ada, '03-01', '03-02', `&cursor=${pages[0].next}`)), 'cursor')
  })

  once('a customer has their own, without the notes', async (earmark) => {
    await ok(earmark.wallet().credit('5', { reason: 'sorry', reference: 'case-1' }))
    const customer = earmark.as('ada', 'earmark/self')
    const reply = await customer.get(pathOf(customer.wallet(), '03-01', '03-31'))
    expect(reply.body).toMatchObject({ closing: { balance: '5' }, data: [{ amount: '5' }] })
    expect(reply.text).not.toMatch(/sorry|case-1|tester|cash/)
    await refused(customer.get(pathOf(customer.wallet('bo'), '03-01', '03-31')), '403 FORBIDDEN')
  })

  once('its days are required, real and in order', async (earmark) => {
    const ada = earmark.wallet()
    await invalid(earmark.get(`${ada.path}/statement?through=2030-03-01`), 'from', /required/)
    await invalid(earmark.get(`${ada.path}/statement?from=2030-03-01`), 'through', /required/)
    await invalid(earmark.get(pathOf(ada, '02-01', '02-30')), 'through', /real day/)
    await invalid(earmark.get(pathOf(ada, '03-02', '03-01')), 'from', /no later than through/)
  })

  audited('any days agree with the legs, however often the wallet was backdated', async (earmark) => {
    const ada = earmark.wallet()
    const days = times(6, (n) => `03-${13 + n}`)
    for (let step = 0; step < 26; step++) {
      await earmark.clock(Math.floor(step / 7) * DAY)
      const bookedOn = step % 2 ? `2030-${days[(step * 5) % 3]}` : undefined
      await ok((step % 3 ? ada.charge : ada.credit)(`${step * step + 1}`, { bookedOn }))
      await ok(ada.release(`none-${step}`))
      if (step !== 9 && step !== 25) continue

      const journal = await ada.entries('journal=true')
      const booked = (isIn: (day: string) => boolean) => journal.filter((entry) => isIn(entry.bookedOn.slice(5)))
      for (const [at, from] of days.entries()) {
        for (const through of days.slice(at)) {
          expect(await ok(earmark.get(pathOf(ada, from, through)))).toMatchObject({
            opening: sumOf(booked((day) => day < from)),
            closing: sumOf(booked((day) => day <= through)),
          })
          expect(await earmark.list(pathOf(ada, from, through, '&limit=4'))).toEqual(
            booked((day) => day >= from && day <= through),
          )
        }
      }
    }
  })

  once('a lost entry is an error, never a wrong figure', async (earmark) => {
    const ada = await earmark.funded('1')
    for (const amount of ['2', '3']) await ok(ada.credit(amount))
    await tableOf(earmark).remove(entryKey(ada, 3))
    const { detail } = await refused(earmark.get(pathOf(ada, '03-01', '03-31')), '500 INTERNAL_ERROR')
    expect(detail).toContain('is missing')
  })

  once('too many entries in no known order are refused before any is read', async (earmark) => {
    const ada = await earmark.funded('1')
    const table = tableOf(earmark)
    const { data } = await table.get(walletKey(ada))
    let version = LIMITS.statementEntries + 1
    await table.change(walletKey(ada), { version, data: JSON.stringify({ ...JSON.parse(data), runs: undefined }) })
    // Only the entries that the search probes need to exist.
    const first = await table.get(entryKey(ada, 1))
    for (version++; version > 1; version = Math.ceil(version / 17)) {
      for (let n = 1; n <= 16; n++) await table.put({ ...first, ...entryKey(ada, n * Math.ceil(version / 17)) })
    }
    await invalid(earmark.get(pathOf(ada, '03-01', '03-31')), 'from', /200001 entries since/)
  })
})
