import { describe, expect } from 'vitest'
import { at, expectBooksToBalance, invalid, legsOf, ok, once, refused, scenario } from '../support/index.js'

describe('wallets', () => {
  once('one never written reads as the blank, and reading it writes nothing', async (earmark) => {
    const ada = earmark.wallet()
    const totals = { balance: '0', held: '0', owed: '0', available: '0', creditLimit: '0' }
    const blank = { ledger: 'usd', id: 'ada', ...totals, frozen: false, attributes: { plan: 'free' }, version: 0 }
    expect(await ada.read()).toEqual(blank)
    expect(await ada.snapshot()).toEqual({ asOf: at(0), wallet: blank, holds: [], truncated: false })
    expect([await ada.entries(), await ada.holds(), await ada.holds('status=all')]).toEqual([[], [], []])
    await refused(earmark.get(ada.holdPath('h')), '404 HOLD_NOT_FOUND')
    await refused(ada.debit('1'), '422 INSUFFICIENT_FUNDS')

    expect(await earmark.list('/v1/ledgers/usd/wallets')).toEqual([])
    expect(await earmark.events()).toEqual([])
  })

  once('a credit answers with the wallet and its own entry', async (earmark) => {
    const ada = earmark.wallet()
    const notes = { reason: 'top-up', metadata: { card: '4242' } }
    const reply = await ok(ada.credit('5000', notes, 'k1'), 200)

    expect(reply.wallet).toMatchObject({ balance: '5000', available: '5000', version: 1 })
    expect(reply).toEqual({
      wallet: await ada.read(),
      entry: {
        ...{ seq: 1, journalSeq: 1, type: 'wallet.credited', amount: '5000', at: at(0), bookedOn: '2030-03-15' },
        ...{ actor: 'tester', key: 'k1', ...notes, wallet: reply.wallet },
        legs: [
          { account: 'cash', side: 'debit', amount: '5000' },
          { account: 'wallet:ada', side: 'credit', amount: '5000' },
        ],
      },
    })
    expect(await ada.entries()).toEqual([reply.entry])
  })

  scenario('a debit takes exactly what is available, and refuses one more', async (earmark) => {
    const ada = await earmark.funded('5000')
    await ok(ada.hold('h', '3000'))
    await refused(ada.debit('2001'), '422 INSUFFICIENT_FUNDS', { available: '2000', requested: '2001' })
    const { wallet, entry } = await ok(ada.debit('2000'))
    expect(wallet).toMatchObject({ balance: '3000', held: '3000', available: '0' })
    expect([entry.type, ...legsOf(entry)]).toEqual([
      'wallet.debited',
      'debit wallet:ada 2000',
      'credit settlement 2000',
    ])
  })

  once("a command's account is cash, settlement or a declared one", async (earmark) => {
    const ada = earmark.wallet()
    const legs = async (reply: ReturnType<typeof ada.credit>) => legsOf((await ok(reply)).entry)
    expect(await legs(ada.credit('9', { account: 'promotions' }))).toContain('debit promotions 9')
    expect(await legs(ada.debit('2', { account: 'cash' }))).toContain('credit cash 2')
    expect(await legs(ada.charge('3', { account: 'promotions' }))).toContain('credit promotions 3')
    for (const account of ['receivable', 'clearing', 'wallet:bob', 'Cash', '', 'constructor']) {
      await invalid(ada.credit('1', { account }), 'account', /cash, settlement, promotions/)
    }
    await invalid(earmark.wallet('ada', 'points').credit('1', { account: 'promotions' }), 'account')
  })

  once('ledgers are separate, and only declared ones exist', async (earmark) => {
    await earmark.funded('7')
    expect(await earmark.wallet('ada', 'points').read()).toMatchObject({ balance: '0', attributes: {} })
    for (const ledger of ['eur', 'USD', 'constructor', '__proto__']) {
      const wallet = earmark.wallet('ada', ledger)
      await refused(wallet.credit('1'), '404 LEDGER_NOT_FOUND', { ledger })
      for (const path of [wallet.path, `/v1/ledgers/${ledger}/wallets`, `/v1/ledgers/${ledger}/period`]) {
        await refused(earmark.get(path), '404 LEDGER_NOT_FOUND')
      }
    }
  })

  once('a transfer goes through clearing, with an entry on each side', async (earmark) => {
    const [ada, bob] = [await earmark.funded('500'), earmark.wallet('bob')]
    await invalid(ada.transfer('ada', '1'), 'to')
    await refused(ada.transfer('bob', '501'), '422 INSUFFICIENT_FUNDS', { available: '500' })
    expect((await bob.read()).version).toBe(0)

    const { wallet, entry } = await ok(ada.transfer('bob', '500', { reason: 'gift' }, 'k'))
    const [received] = await bob.entries()
    expect(wallet).toMatchObject({ id: 'ada', balance: '0' })
    expect(entry).toMatchObject({ type: 'wallet.sent', counterparty: 'bob', key: 'k' })
    expect(received).toMatchObject({ type: 'wallet.received', counterparty: 'ada', reason: 'gift', actor: 'tester' })
    expect(legsOf(entry)).toEqual(['debit wallet:ada 500', 'credit clearing 500'])
    expect(legsOf(received)).toEqual(['debit clearing 500', 'credit wallet:bob 500'])
    // The key was the sender's.
    expect((await ok(bob.credit('1', {}, 'k'))).wallet.balance).toBe('501')
  })

  once('an update works on a blank, merges attributes, and is silent when nothing changes', async (earmark) => {
    const ada = earmark.wallet()
    expect(await ok(ada.update({}))).toMatchObject({ wallet: { version: 0 }, entry: null })
    expect((await ok(ada.update({ attributes: { plan: 'free' }, creditLimit: '0' }))).entry).toBeNull()

    const { entry } = await ok(ada.update({ attributes: { note: 'vip' } }))
    expect(entry).toMatchObject({ seq: 1, type: 'wallet.updated', amount: '0' })
    expect(Object.keys(entry)).not.toContain('legs')
    const { wallet } = await ok(ada.update({ attributes: { plan: 'pro' } }))
    expect(wallet.attributes).toEqual({ plan: 'pro', note: 'vip' })

    await invalid(ada.update({ attributes: { plan: 'gold' } }), 'attributes.plan', /free, pro/)
    await invalid(ada.update({ attributes: { colour: 'red' } }), 'attributes.colour', /not declared/)
    await invalid(ada.update({ attributes: { note: null } }), 'attributes.note')
    expect(await ada.read()).toEqual(wallet)
  })

  scenario("credit that is spent or held can't be withdrawn, so a settle is never short", async (earmark) => {
    const ada = await earmark.funded('100')
    await ok(ada.update({ creditLimit: '1000' }))
    expect((await ok(ada.debit('400'))).wallet).toMatchObject({ balance: '-300', available: '700' })
    await ok(ada.hold('h', '200'))
    await refused(ada.update({ creditLimit: '499', frozen: true }), '422 LIMIT_IN_USE', { inUse: '500' })
    expect((await ok(ada.update({ creditLimit: '500' }))).wallet).toMatchObject({ available: '0', frozen: false })
    expect((await ok(ada.settle('h'))).wallet).toMatchObject({ balance: '-500', held: '0', owed: '0' })
    await ok(ada.credit('500'))
    expect((await ok(ada.update({ creditLimit: '0' }))).wallet.creditLimit).toBe('0')
  })

  scenario('frozen refuses new spending, and all that was promised goes on', async (earmark) => {
    const [ada, bob] = [await earmark.funded('9000'), await earmark.funded('10', 'bob')]
    for (const ref of ['a', 'b']) await ok(ada.hold(ref, '1000'))
    await ok(earmark.order().place())
    await ok(ada.update({ frozen: true }))

    const spending = [ada.hold('c', '1'), ada.debit('1'), ada.transfer('bob', '1'), ada.adjust('a', { amount: '1001' })]
    for (const reply of [...spending, earmark.order().approve()]) await refused(reply, '422 WALLET_FROZEN')

    expect((await ok(ada.hold('a', '1000'))).entry).toBeNull()
    await ok(ada.adjust('a', { amount: '900', expiresAt: at(1) }))
    await ok(ada.capture('a', '100'))
    await ok(ada.settle('a'))
    await ok(ada.refund('a', '50'))
    await ok(ada.release('b'))
    await ok(ada.charge('20'))
    await ok(ada.credit('3'))
    await ok(bob.transfer('ada', '4'))
    expect((await ok(ada.update({ frozen: false }))).wallet).toMatchObject({ balance: '8137', held: '0' })
    await ok(ada.debit('1'))
    await expectBooksToBalance(ada)
  })
})

describe('owed', () => {
  scenario('a charge takes what is available and owes the rest, leaving held funds alone', async (earmark) => {
    const ada = await earmark.funded('1000')
    await ok(ada.hold('h', '700'))
    const { wallet, entry } = await ok(ada.charge('500'))
    expect(wallet).toMatchObject({ balance: '700', held: '700', owed: '200', available: '-200' })
    expect(entry.type).toBe('wallet.charged')
    expect(legsOf(entry)).toEqual(['debit wallet:ada 300', 'debit receivable 200', 'credit settlement 500'])
    expect(legsOf((await ok(ada.charge('5'))).entry)).toEqual(['debit receivable 5', 'credit settlement 5'])

    await refused(ada.hold('g', '1'), '422 INSUFFICIENT_FUNDS', { available: '-205' })
    expect((await ok(ada.settle('h'))).wallet).toMatchObject({ balance: '0', owed: '205' })
    await expectBooksToBalance(ada)
  })

  scenario('whatever frees funds is followed by a collection', async (earmark) => {
    const [ada, bob] = [await earmark.funded('400'), await earmark.funded('50', 'bob')]
    for (const ref of ['a', 'b', 'c']) await ok(ada.hold(ref, '100'))
    await ok(ada.hold('d', '100', { expiresIn: 1 }))
    await ok(ada.charge('1000'))

    const freeing = [
      ['wallet.credited', '10', () => ok(ada.credit('10'))],
      ['wallet.received', '50', () => ok(bob.transfer('ada', '50'))],
      ['wallet.updated', '7', () => ok(ada.update({ creditLimit: '7' }))],
      ['hold.released', '100', () => ok(ada.release('a'))],
      ['hold.adjusted', '40', () => ok(ada.adjust('b', { amount: '60' }))],
      ['hold.captured', '70', () => ok(ada.capture('c', '30', { final: true }))],
      ['hold.refunded', '30', () => ok(ada.refund('c', '30'))],
      ['hold.expired', '100', () => earmark.clock(1000).then(earmark.sweep)],
    ] as const
    for (const [type, amount, free] of freeing) {
      await free()
      const [collected, cause] = (await ok(earmark.get(`${ada.path}/entries?order=desc&limit=2`))).data
      expect([cause.type, collected.type, collected.actor]).toEqual([type, 'wallet.collected', 'earmark'])
      expect(legsOf(collected)).toEqual([`debit wallet:ada ${amount}`, `credit receivable ${amount}`])
    }

    const { wallet, entry } = await ok(ada.credit('600'))
    expect(entry.wallet).toMatchObject({ owed: '593', version: wallet.version - 1 })
    expect(wallet).toMatchObject({ owed: '0', available: '7' })
    await expectBooksToBalance(ada)
  })
})
