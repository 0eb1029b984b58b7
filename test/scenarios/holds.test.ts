import { describe, expect } from 'vitest'
import { at, expectBooksToBalance, invalid, legsOf, ok, refused, scenario } from '../support/index.js'

describe('holds', () => {
  scenario('a hold takes exactly what is available, and moves no money', async (earmark) => {
    const ada = await earmark.funded('5000')
    await refused(ada.hold('h', '5001'), '422 INSUFFICIENT_FUNDS', { available: '5000', requested: '5001' })
    const { wallet, hold, entry } = await ok(ada.hold('h', '5000', { reason: 'room 4' }), 201)

    expect(wallet).toMatchObject({ balance: '5000', held: '5000', available: '0', version: 2 })
    expect(hold).toEqual({
      ...{ ref: 'h', status: 'active', amount: '5000', captured: '0', released: '0', remaining: '5000' },
      ...{ overage: '0', refunded: '0', version: 1, actor: 'tester', reason: 'room 4' },
      ...{ createdAt: at(0), updatedAt: at(0) },
    })
    expect(entry).toEqual({
      ...{ seq: 2, holdSeq: 1, type: 'hold.placed', amount: '5000', at: at(0), bookedOn: '2030-03-15' },
      ...{ actor: 'tester', reason: 'room 4', wallet, hold },
    })
    expect(await ada.readHold('h')).toEqual(hold)
    // A ref belongs to one wallet.
    await ok((await earmark.funded('1', 'bob')).hold('h', '1'), 201)
  })

  scenario('partial captures leave the rest held, and a final one frees it', async (earmark) => {
    const ada = await earmark.funded('97600')
    await ok(ada.hold('h', '30000', { metadata: { till: '1' } }))
    await earmark.clock(5)
    const clerk = earmark.as('clerk', 'earmark/write').wallet()

    const part = await ok(clerk.capture('h', '12000', { metadata: { till: '2' } }), 200)
    expect(part.wallet).toMatchObject({ balance: '85600', held: '18000', available: '67600' })
    expect(part.hold).toMatchObject({ status: 'active', version: 2, createdAt: at(0), updatedAt: at(5) })
    expect(part.hold).toMatchObject({ actor: 'tester', metadata: { till: '1' } })
    expect(part.entry).toMatchObject({ seq: 3, holdSeq: 2, journalSeq: 2, actor: 'clerk', metadata: { till: '2' } })
    expect(legsOf(part.entry)).toEqual(['debit wallet:ada 12000', 'credit settlement 12000'])

    await refused(ada.capture('h', '18001'), '422 EXCEEDS_REMAINING', { remaining: '18000', requested: '18001' })
    const { wallet, hold } = await ok(ada.capture('h', '10000', { final: true }))
    expect(wallet).toMatchObject({ balance: '75600', held: '0', available: '75600' })
    expect(hold).toMatchObject({ status: 'captured', amount: '30000', captured: '22000', released: '8000' })
    await expectBooksToBalance(ada)
  })

  scenario('settle takes what remains, release frees it, and a capture of all closes the hold', async (earmark) => {
    const ada = await earmark.funded('300')
    for (const ref of ['s', 'r', 'c']) {
      await ok(ada.hold(ref, '100'))
      await ok(ada.capture(ref, '30'))
    }
    expect((await ok(ada.settle('s'))).entry).toMatchObject({ type: 'hold.captured', amount: '70' })
    const { entry, hold } = await ok(ada.release('r'))
    expect([entry.type, entry.amount, entry.legs, entry.journalSeq]).toEqual([
      'hold.released',
      '70',
      undefined,
      undefined,
    ])
    expect(hold).toMatchObject({ status: 'released', captured: '30', released: '70', remaining: '0' })
    expect((await ok(ada.capture('c', '70'))).hold).toMatchObject({ status: 'captured', released: '0' })

    expect(await ada.read()).toMatchObject({ balance: '70', held: '0' })
    expect(await ada.holds()).toEqual([])
    expect((await ada.holds('status=all')).map(({ ref }) => ref)).toEqual(['c', 'r', 's'])
  })

  scenario('an adjustment stays above what is captured, and a raise needs the funds', async (earmark) => {
    const ada = await earmark.funded('1000')
    await ok(ada.hold('h', '500'))
    await ok(ada.capture('h', '200'))
    await refused(ada.adjust('h', { amount: '1001' }), '422 INSUFFICIENT_FUNDS', { available: '500', requested: '501' })
    expect((await ok(ada.adjust('h', { amount: '1000' }))).wallet).toMatchObject({ held: '800', available: '0' })
    await refused(ada.adjust('h', { amount: '200' }), '422 BELOW_CAPTURED', { captured: '200' })

    const { hold, entry } = await ok(ada.adjust('h', { amount: '201' }))
    expect(hold).toMatchObject({ amount: '201', remaining: '1', released: '0', version: 4 })
    expect([entry.type, entry.legs]).toEqual(['hold.adjusted', undefined])
    expect((await ok(ada.adjust('h', { amount: '201' }))).entry).toBeNull()
    await invalid(ada.adjust('h', {}), 'amount', /expiresAt/)
    await expectBooksToBalance(ada)
  })

  scenario('overage bills what the hold cannot cover, as a charge would', async (earmark) => {
    const ada = await earmark.funded('1000')
    await ok(ada.hold('h', '600'))
    await ok(ada.hold('other', '300'))
    expect((await ok(ada.capture('h', '100', { overage: true }))).hold).toMatchObject({
      overage: '0',
      status: 'active',
    })

    const { wallet, hold, entry } = await ok(ada.capture('h', '750', { overage: true }))
    expect(hold).toMatchObject({ status: 'captured', amount: '600', captured: '600', overage: '250' })
    expect(wallet).toMatchObject({ balance: '300', held: '300', owed: '150', available: '-150' })
    expect(legsOf(entry)).toEqual(['debit wallet:ada 600', 'debit receivable 150', 'credit settlement 750'])
    await refused(ada.capture('h', '1'), '409 HOLD_CLOSED')

    await refused(ada.refund('h', '851'), '422 EXCEEDS_CAPTURED', { refundable: '850' })
    expect((await ok(ada.refund('h', '850'))).wallet).toMatchObject({ balance: '1000', owed: '0' })
    await expectBooksToBalance(ada)
  })

  scenario('a refund gives back what was taken, in any status, and never more', async (earmark) => {
    const ada = await earmark.funded('400')
    const statuses = ['active', 'captured', 'released', 'expired']
    for (const ref of statuses) {
      await ok(ada.hold(ref, '100', ref === 'expired' ? { expiresIn: 1 } : {}))
      await ok(ada.capture(ref, '40', { final: ref === 'captured' }))
    }
    await ok(ada.release('released'))
    await earmark.clock(1000)

    for (const status of statuses) {
      const { hold, entry } = await ok(ada.refund(status, '15'))
      expect(hold).toMatchObject({ status, captured: '40', refunded: '15' })
      expect([entry.type, ...legsOf(entry)]).toEqual(['hold.refunded', 'debit settlement 15', 'credit wallet:ada 15'])
      await refused(ada.refund(status, '26'), '422 EXCEEDS_CAPTURED', { refundable: '25', requested: '26' })
      await ok(ada.refund(status, '25'))
    }
    await refused(ada.refund('voided', '1'), '404 HOLD_NOT_FOUND')
    await ok(ada.release('voided'))
    await refused(ada.refund('voided', '1'), '422 EXCEEDS_CAPTURED', { refundable: '0' })
    expect(await ada.read()).toMatchObject({ balance: '400', held: '60' })
  })

  scenario("expectedVersion is the hold's, on every command that changes one", async (earmark) => {
    const ada = await earmark.funded('200')
    await ok(ada.hold('g', '100'))
    await ok(ada.hold('h', '100'))
    const commands = [
      [1, (more: object) => ada.capture('h', '10', { ...more })],
      [2, (more: object) => ada.adjust('h', { amount: '90', ...more })],
      [3, (more: object) => ada.refund('h', '10', { ...more })],
      [4, (more: object) => ada.settle('h', { ...more })],
      [1, (more: object) => ada.release('g', { ...more })],
    ] as const
    for (const [version, send] of commands) {
      for (const expectedVersion of [version - 1, version + 1]) {
        await refused(send({ expectedVersion }), '409 VERSION_CONFLICT', { expectedVersion, hold: { version } })
      }
      expect((await ok(send({ expectedVersion: version }))).hold.version).toBe(version + 1)
    }
  })
})
