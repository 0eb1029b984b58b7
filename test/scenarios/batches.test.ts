import { describe, expect } from 'vitest'
import { expectBooksToBalance, invalid, ok, once, outcome, refused, scenario } from '../support/index.js'

describe('batches', () => {
  scenario('commands apply in order, each seeing those before it and refused on its own', async (earmark) => {
    const [ada, bob] = [earmark.wallet(), earmark.wallet('bob')]
    const steps = [
      [bob.command('debit', { key: 'a', amount: '10' }), '422 INSUFFICIENT_FUNDS'],
      [ada.command('credit', { key: 'a', amount: '100' }), '200'],
      [ada.command('credit', { key: 'a', amount: '100' }), '200'],
      [ada.command('credit', { key: 'a', amount: '101' }), '409 IDEMPOTENCY_CONFLICT'],
      [ada.command('hold', { ref: 'h', amount: '60' }), '201'],
      [ada.command('hold', { ref: 'g', amount: '41' }), '422 INSUFFICIENT_FUNDS'],
      [ada.command('transfer', { key: 'b', to: 'bob', amount: '10' }), '200'],
      [bob.command('debit', { key: 'a', amount: '10' }), '200'],
      [ada.command('adjust', { key: 'c', ref: 'h', amount: '50' }), '200'],
      [ada.command('capture', { key: 'd', ref: 'h', amount: '5', final: false }), '200'],
      [ada.command('settle', { ref: 'h' }), '200'],
      [ada.command('release', { ref: 'h' }), '409 HOLD_CLOSED'],
      [ada.command('refund', { key: 'e', ref: 'h', amount: '7' }), '200'],
      [ada.command('charge', { key: 'f', amount: '50' }), '200'],
      [ada.command('update', { frozen: true }), '200'],
    ] as const
    const { results } = await ok(earmark.batch(steps.map(([command]) => command)), 200)

    expect(results.map(outcome)).toEqual(steps.map(([, expected]) => expected))
    expect(results[2]).toEqual({ ...results[1], replayed: true })
    expect(results[4].body.wallet).toMatchObject({ balance: '100', held: '60', version: 2 })
    expect(await ada.read()).toMatchObject({ balance: '0', held: '0', owed: '3', frozen: true })
    for (const wallet of [ada, bob]) await expectBooksToBalance(wallet)
  })

  scenario('an atomic batch is all or none, and its first refusal is the reply', async (earmark) => {
    const [ada, lamp] = [await earmark.funded('100'), earmark.wallet('lamp', 'stock')]
    const commands = [
      ada.command('hold', { key: 'k', ref: 'h', amount: '60' }),
      ada.command('transfer', { key: 'fee', to: 'shop', amount: '40' }),
      lamp.command('hold', { key: 'k', ref: 'h', amount: '1' }),
      lamp.command('settle', { key: 's', ref: 'h' }),
    ]
    await refused(earmark.batch(commands, true), '422 INSUFFICIENT_FUNDS', { index: 2, available: '0' })
    expect([(await ada.read()).version, (await earmark.wallet('shop').read()).version]).toEqual([1, 0])

    await ok(lamp.credit('1'))
    const first = await earmark.batch(commands, true)
    expect(first.body.results.map(outcome)).toEqual(['201', '200', '201', '200'])
    await ok(ada.release('h'))
    expect(await earmark.batch(commands, true)).toMatchObject({
      text: first.text,
      headers: { 'idempotent-replayed': 'true' },
    })
    expect(await ada.read()).toMatchObject({ balance: '60', held: '0' })
  })

  once('an atomic batch whose keys are only partly used is a conflict', async (earmark) => {
    const ada = earmark.wallet()
    const credit = (key: string, amount = '1') => ada.command('credit', { key, amount })
    await ok(earmark.batch([credit('a'), credit('b')], true))
    await refused(earmark.batch([credit('new'), credit('a')], true), '409 IDEMPOTENCY_CONFLICT', { index: 1 })
    await refused(earmark.batch([credit('a'), credit('b', '2')], true), '409 IDEMPOTENCY_CONFLICT', { index: 1 })
    await refused(earmark.batch([credit('c'), credit('c', '2')], true), '409 IDEMPOTENCY_CONFLICT', { index: 1 })
    expect((await ada.read()).balance).toBe('2')
  })

  scenario('a refused atomic batch still records what had lapsed', async (earmark) => {
    const ada = await earmark.funded('5')
    await ok(ada.hold('h', '5', { expiresIn: 1 }))
    await earmark.clock(1000)
    const commands = [ada.command('debit', { key: 'a', amount: '5' }), ada.command('settle', { key: 'b', ref: 'h' })]
    await refused(earmark.batch(commands, true), '409 HOLD_EXPIRED', { index: 1 })
    expect(await ada.types()).toEqual(['wallet.credited', 'hold.placed', 'hold.expired'])
  })

  once('one malformed or forbidden command refuses the whole batch', async (earmark) => {
    const ada = earmark.wallet()
    const good = ada.command('charge', { key: 'k', amount: '1' })
    const faults = [
      [{ ...good, amount: 1 }, 'amount'],
      [{ ...good, key: undefined }, 'key'],
      [{ ...good, ref: 'h' }, 'ref'],
      [{ ...good, op: 'constructor' }, 'op'],
      [{ ...good, wallet: '.a' }, 'wallet'],
      [{ ...good, account: 'nowhere' }, 'account'],
      [ada.command('settle'), 'ref'],
      [null, 'command'],
    ] as const
    for (const [bad, field] of faults) expect((await invalid(earmark.batch([good, bad]), field)).index).toBe(1)
    await invalid(earmark.batch([good, ada.command('release', { ref: 'h' })], true), 'key', /atomic/)
    await refused(earmark.batch([good, { ...good, ledger: 'eur' }]), '404 LEDGER_NOT_FOUND', { index: 1 })
    for (const commands of [[], undefined, good]) await invalid(earmark.batch(commands), 'commands')

    const clerk = earmark.as('clerk', 'earmark/write:usd')
    for (const forbidden of [{ ...good, op: 'credit' }, { ...good, ledger: 'points' }, ada.command('update')]) {
      await refused(clerk.batch([good, { ...good, amount: 1 }, forbidden]), '403 FORBIDDEN', { index: 2 })
    }
    expect((await ada.read()).version).toBe(0)
  })
})
