import { describe, expect } from 'vitest'
import { at, invalid, ok, once, refused, scenario } from '../support/index.js'

describe('input', () => {
  once('an amount is a string of digits, and a number is shown the string to send', async (earmark) => {
    const ada = earmark.wallet()
    const texts = ['', '0', '00', '01', '-1', '+1', '30.00', '1,000', '1 000', ' 1', '1\n', '1e3', '0x10', '١٢', '$5']
    for (const amount of [...texts, null, true, ['1'], {}, undefined, 0, -1, 30.5, 1e40])
      await invalid(ada.credit(amount), 'amount')
    await invalid(ada.credit(1234), 'amount', /send "1234"/)
    await invalid(ada.update({ creditLimit: 0 }), 'creditLimit', /send "0"/)
    await invalid(ada.update({ creditLimit: '-1' }), 'creditLimit')
    expect((await ok(ada.credit('9007199254740993'))).wallet).toMatchObject({ balance: '9007199254740993', version: 1 })
  })

  scenario('any id of the alphabet is ordinary, whatever it means to JavaScript', async (earmark) => {
    for (const id of ['constructor', '__proto__', 'toString', 'refused', 'Az09_.:@|+=~-', '-', 'a..']) {
      const wallet = earmark.wallet(id)
      await ok(wallet.credit('3010', {}, id))
      await ok(wallet.hold(`${id}2`, '10'))
      await earmark.order(id).approved({ customer: id })
      expect(await wallet.snapshot()).toMatchObject({
        wallet: { id, held: '3010' },
        holds: [{ ref: id }, { ref: `${id}2` }],
      })
      expect((await wallet.credit('3010', {}, id)).headers['idempotent-replayed']).toBe('true')
    }
    expect((await ok(earmark.get('/v1/ledgers/usd/wallets/Az09_.:@|+=~-'))).balance).toBe('3010')
  })

  once('any other id is refused wherever it stands', async (earmark) => {
    const ada = earmark.wallet()
    for (const id of ['.a', 'a b', 'a/b', 'a#b', 'a%41', 'a,b', 'é', '"a"']) {
      await invalid(ada.credit('1', {}, id), 'Idempotency-Key')
      await invalid(ada.transfer(id, '1'), 'to')
      // The gateway takes these for part of the path's own syntax.
      if (!/[/#%]/.test(id)) {
        await invalid(earmark.wallet(id).credit('1'), 'wallet')
        await invalid(earmark.get(earmark.wallet(id).path), 'wallet')
        await invalid(ada.release(id), 'ref')
        await invalid(earmark.get(ada.holdPath(id)), 'ref')
        await invalid(earmark.order(id).place(), 'id')
      }
      await invalid(earmark.order().place({ customer: id }), 'customer')
    }
    await invalid(ada.release('h', {}, ''), 'Idempotency-Key')
    expect(await earmark.events()).toEqual([])
  })

  once('metadata and reasons come back as they were sent', async (earmark) => {
    const text = '{"__proto__":"a","constructor":"b","toJSON":"c","refused":"d","":"e","é😀":"\\u0000\\ud800<\\"\\n"}'
    const notes = { metadata: JSON.parse(text), reason: ' =1+1\t😀 ' }
    const ada = await earmark.funded('3001')
    const order = earmark.order()
    await ok(ada.hold('h', '1', notes, 'k'))
    await ok(order.place(notes))
    await ok(order.approve({ metadata: {} }))

    const [event] = await earmark.events('hold.placed')
    for (const { metadata, reason } of [
      await ada.readHold('h'),
      (await ada.entries())[1],
      event.detail,
      await order.read(),
    ]) {
      expect([JSON.stringify(metadata), reason]).toEqual([text, notes.reason])
    }
    const changed = { ...notes, metadata: JSON.parse(text.replace('"a"', '"z"')) }
    await refused(ada.hold('h', '1', changed, 'k'), '409 IDEMPOTENCY_CONFLICT')
    await refused(ada.hold('h', '1', changed), '409 HOLD_CONFLICT')
    await refused(order.place(changed), '409 ORDER_CONFLICT')
  })

  once('a time takes any offset and fraction, and comes back in UTC with milliseconds', async (earmark) => {
    const ada = await earmark.funded('9')
    const times = [
      ['2031-01-01T00:00:00Z', '2031-01-01T00:00:00.000Z'],
      ['2031-01-01T05:45:00.5+05:45', '2031-01-01T00:00:00.500Z'],
      ['2031-12-31T23:30:00.123999999-01:00', '2032-01-01T00:30:00.123Z'],
      ['2032-02-29t00:00:00z', '2032-02-29T00:00:00.000Z'],
      ['2031-01-01 00:00:00+00:00', '2031-01-01T00:00:00.000Z'],
      ['9999-12-31T23:59:59.999Z', '9999-12-31T23:59:59.999Z'],
    ]
    for (const [index, [expiresAt, shown]] of times.entries()) {
      expect((await ok(ada.hold(`h${index}`, '1', { expiresAt }))).hold.expiresAt).toBe(shown)
    }
    const unreal = ['2031-02-29T00:00:00Z', '2031-04-31T00:00:00Z', '2031-01-01T24:00:00Z', '9999-12-31T23:59:59-01:00']
    for (const expiresAt of [
      ...unreal,
      '2031-01-01T00:00:00',
      '2031-01-01',
      '2031-01-01T00:00Z',
      1924992000000,
      null,
    ]) {
      await invalid(ada.hold('bad', '1', { expiresAt }), 'expiresAt')
    }
    await invalid(ada.hold('bad', '1', { expiresAt: '2031-01-01T00:00:00+0100' }), 'expiresAt', /written \+01:00/)
    await refused(ada.hold('bad', '1', { expiresAt: '0000-01-01T00:00:00+01:00' }), '422 DEADLINE_PASSED')
  })

  once('an unknown field, a null or a wrong type is refused by name', async (earmark) => {
    const ada = await earmark.funded('9')
    const faults = [
      { reason: null },
      { reason: 1 },
      { metadata: null },
      { metadata: ['a'] },
      { metadata: 'a' },
      { account: null },
    ]
    const strays = [
      { note: 'x' },
      { constructor: 'x' },
      JSON.parse('{"__proto__":{}}'),
      { wallet: 'bob' },
      { key: 'k' },
      { refused: 'x' },
    ]
    for (const fault of [...faults, ...strays]) await invalid(ada.credit('1', fault), Object.keys(fault)[0])
    await invalid(ada.credit(undefined, { Amount: '1' }), 'Amount', /not a known field/)
    await invalid(ada.credit('1', { metadata: { count: 1 } }), 'metadata.count')
    await invalid(ada.update({ frozen: 'true' }), 'frozen', /true or false/)
    await invalid(ada.update({ attributes: JSON.parse('{"__proto__":"x"}') }), 'attributes.__proto__')
    await invalid(ada.update({ balance: '5' }), 'balance')
    await invalid(ada.capture('h', '1', { final: undefined }), 'final', /required/)
    await invalid(ada.settle('h', { amount: '1' }), 'amount')
    await invalid(ada.settle('h', { expectedVersion: '1' }), 'expectedVersion', /without quotes/)
    await invalid(ada.hold('h', '1', { bookedOn: '2030-03-15' }), 'bookedOn')
    await invalid(ada.adjust('h', { expiresAt: at(1), expiresIn: 1 }), 'expiresIn')
    await invalid(earmark.order().approve(JSON.parse('{"__proto__":{}}')), '__proto__')
    await invalid(earmark.post('/v1/batch', { commands: [ada.command('update')], atomic: 'true' }), 'atomic')
    expect((await ada.read()).version).toBe(1)
  })

  once('a name given twice is refused, since either value could be the one meant', async (earmark) => {
    const ada = earmark.wallet()
    const credit = (body: string) => earmark.post(`${ada.path}/credit`, body, 'k')
    await invalid(credit('{"amount":"1","metadata":{},"amount" :"1000"}'), 'amount', /twice/)
    await invalid(credit('{"amount":"1","\\u0061mount":"1000"}'), 'amount', /twice/)
    await invalid(credit('{"amount":"1","metadata":{"a":"1","a":"2"}}'), 'a', /twice/)
    const alike = { metadata: { amount: 'amount', reason: '}\\' }, reason: '","amount":{', amount: '7' }
    expect((await ok(credit(JSON.stringify(alike)))).wallet).toMatchObject({ balance: '7', version: 1 })
  })

  once('a body is JSON in UTF-8 whatever its content type, and an empty one is {}', async (earmark) => {
    const ada = earmark.wallet()
    const patch = (body: unknown, type = 'application/json') =>
      earmark.request('PATCH', ada.path, { body, headers: { 'content-type': type } })
    for (const type of ['text/plain', 'application/x-www-form-urlencoded', 'application/json; charset=latin1']) {
      const { wallet } = await ok(patch(`\uFEFF{"attributes":{"note":"é ${type}"}}\r\n`, type))
      expect(wallet.attributes.note).toBe(`é ${type}`)
    }
    for (const body of ['', ' \r\n']) expect((await ok(patch(body))).entry).toBeNull()

    const misencoded = [Buffer.from('{"reason":"é"}', 'latin1'), Buffer.from('\uFEFF{}', 'utf16le')]
    for (const body of [
      ...misencoded,
      '{',
      "{'frozen':true}",
      '{"frozen":true,}',
      'frozen=true',
      '[]',
      'null',
      '"{}"',
      '{}{}',
    ]) {
      await invalid(patch(body), 'body', /JSON/)
    }
    await invalid(patch(`{"metadata":{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}}`), 'metadata.a')
  })

  once('an error is problem+json, and no reply may be cached', async (earmark) => {
    const ada = earmark.wallet()
    const [good, bad] = [await earmark.get(ada.path), await ada.debit('3000')]
    expect(good.headers).toMatchObject({ 'content-type': 'application/json', 'cache-control': 'no-store' })
    expect(bad.headers).toMatchObject({ 'content-type': 'application/problem+json', 'cache-control': 'no-store' })
    expect(bad.body).toEqual({
      ...{ status: 422, code: 'INSUFFICIENT_FUNDS', title: 'Insufficient funds' },
      ...{ detail: '3000 is needed and 0 is available.', available: '0', requested: '3000' },
    })
  })
})
