import { randomUUID } from 'node:crypto'
import { creditOf, FAR, holdIn, times, walletPath } from './requests.js'

const id = () => randomUUID()
const path = walletPath('subject')
const NOTES = {
  reference: 'x'.repeat(128),
  reason: 'r'.repeat(200),
  metadata: Object.fromEntries(times(20, (at) => [`name${at}`, 'v'.repeat(35)])),
}

/** Each gives the client's call and the same request in plain HTTP, after setting up what it needs. */
export function routeCases({ batch, send, clock, holds }, client, isLarge) {
  const wallet = client.wallet('usd', 'subject')
  const notes = isLarge ? NOTES : {}
  const limit = isLarge ? 1000 : 10
  const keyed = (op, more) => async () => {
    const body = { amount: '5', ...more, ...notes }
    return [() => wallet[op](body), 'POST', `${path}/${op}`, body, id()]
  }
  const placing = (more?) => async () => {
    const body = { amount: '5', ...more, ...notes }
    return [() => wallet.hold(id(), body), 'PUT', `${path}/holds/${id()}`, body]
  }
  const granting = (deadline) => async () => {
    const body = { amount: '5', ...deadline, ...notes }
    return [() => allowances.credit(body), 'POST', `${walletPath('allowances')}/credit`, body, id()]
  }
  const onHold =
    (op, more, ...before) =>
    async () => {
      const hold = holdIn('subject')
      await batch([hold, ...before.map((step) => ({ ...hold, op: step, amount: undefined }))])
      return [
        () => wallet[op](hold.ref, { ...more, ...notes }),
        'POST',
        `${path}/holds/${hold.ref}/${op}`,
        { ...more, ...notes },
        id(),
      ]
    }
  const read = (call, target) => async () => [call, 'GET', target]
  const list = (open, target, query = {}) =>
    read(() => open({ limit, ...query }).page(), `${target}?${new URLSearchParams({ limit, ...query })}`)
  const basket = async () => {
    const reserve = times(isLarge ? 15 : 0, (at) => ({ ledger: 'stock', wallet: `item${at}`, amount: '2' }))
    if (isLarge) await batch(reserve.map(({ wallet }) => creditOf(wallet, { ledger: 'stock' })))
    return { customer: 'subject', ledger: 'usd', total: '3000', shipBy: FAR, reserve, ...notes }
  }
  const step =
    (name, body, ...before) =>
    async () => {
      const order = id()
      await send('PUT', `/v1/orders/${order}`, await basket())
      for (const each of before) await send('POST', `/v1/orders/${order}/${each}`)
      return [() => client.orders[name](order, body), 'POST', `/v1/orders/${order}/${name}`, body]
    }
  const part =
    (name, kind, body, ...before) =>
    async () => {
      const [order, placed] = [id(), await basket()]
      await send('PUT', `/v1/orders/${order}`, { ...placed, approve: true })
      for (const each of before) await send('POST', `/v1/orders/${order}/${each}`)
      const all = { ...body, reserve: placed.reserve.map((line) => ({ ...line, amount: body.total })), ...notes }
      return [() => client.orders[name](order, 'p', all), 'PUT', `/v1/orders/${order}/${kind}/p`, all]
    }
  // New ones each time, since a share that waits stays in its wallet.
  const payees = () => times(isLarge ? 10 : 1, () => ({ wallet: id(), percent: '10', availableAt: FAR }))
  const many = (make, count, atomic) => async () => {
    const commands = times(isLarge ? count : 2, make)
    return [
      () => (atomic ? client.atomic(commands) : client.batch(commands)),
      'POST',
      '/v1/batch',
      { commands, atomic },
    ]
  }
  const midway = new Date(clock.now() - holds / 20).toISOString()
  const today = new Date(clock.now()).toISOString().slice(0, 10)
  const [metered, allowances] = ['metered', 'allowances'].map((name) => client.wallet('usd', name))
  let day = Date.UTC(2020, 0)

  return {
    credit: keyed('credit'),
    debit: keyed('debit'),
    charge: keyed('charge'),
    transfer: keyed('transfer', { to: 'w0' }),
    'debit, with min': keyed('debit', { min: '1' }),
    'transfer, with min': keyed('transfer', { to: 'w0', min: '1' }),
    async update() {
      const body = { creditLimit: `${1 + Math.floor(Math.random() * 1e9)}`, ...notes }
      return [() => wallet.update(body), 'PATCH', path, body]
    },
    hold: placing(),
    'hold, with min': placing({ min: '1', funds: 'lasting' }),
    capture: onHold('capture', { amount: '5', final: false }),
    settle: onHold('settle'),
    release: onHold('release'),
    adjust: onHold('adjust', { amount: '2000' }),
    refund: onHold('refund', { amount: '5' }, 'settle'),
    'settle, with payees': () => onHold('settle', { payees: payees() })(),
    async 'refund, from payees'() {
      const hold = holdIn('subject')
      await batch([hold, { ...hold, op: 'settle', amount: undefined, payees: payees() }])
      const body = { amount: '500', ...notes }
      return [() => wallet.refund(hold.ref, body), 'POST', `${path}/holds/${hold.ref}/refund`, body, id()]
    },
    'credit that expires': granting({ expiresAt: FAR }),
    'credit, valid through a day': granting({ validThrough: '2039-06-30' }),
    async 'hold, on all the deadlines'() {
      const [wallet, ref, count] = [id(), id(), isLarge ? 50 : 1]
      const expiresAt = (at) => new Date(Date.parse(FAR) + at).toISOString()
      await batch(times(count, (at) => creditOf(wallet, { amount: '1', expiresAt: expiresAt(at) })))
      const body = { amount: `${count}`, ...notes }
      return [() => client.wallet('usd', wallet).hold(ref, body), 'PUT', `${walletPath(wallet)}/holds/${ref}`, body]
    },
    batch: many(() => holdIn('subject', notes), 100),
    'batch, a wallet each': many((at) => creditOf(`w${at}`), 100),
    'batch, atomic': many((at) => holdIn(`w${at}`, { key: id(), ...notes }), 12, true),
    listLedgers: list(client.ledgers, '/v1/ledgers'),
    listWallets: list((query) => client.wallets('usd', query), '/v1/ledgers/usd/wallets'),
    'listWallets, by prefix': list((query) => client.wallets('usd', query), '/v1/ledgers/usd/wallets', {
      prefix: 'w19',
    }),
    getWallet: read(wallet.get, path),
    async getHold() {
      const hold = holdIn('subject', notes)
      await batch([hold])
      return [() => wallet.getHold(hold.ref), 'GET', `${path}/holds/${hold.ref}`]
    },
    listHolds: list(wallet.holds, `${path}/holds`),
    'listHolds, all': list(wallet.holds, `${path}/holds`, { status: 'all' }),
    getSnapshot: read(wallet.snapshot, `${path}/snapshot`),
    listEntries: list(wallet.entries, `${path}/entries`),
    'listEntries, from a time': list(wallet.entries, `${path}/entries`, { from: midway }),
    'listEntries, journal': list(wallet.entries, `${path}/entries`, { journal: true }),
    listHoldEntries: list((query) => metered.holdEntries('job', query), `${walletPath('metered')}/holds/job/entries`),
    listLedgerEntries: list((query) => client.entries('usd', query), '/v1/ledgers/usd/entries', { reference: 'run-1' }),
    getStatement: list(wallet.statement, `${path}/statement`, { from: today, through: today }),
    getBudget: read(() => client.getBudget('usd', 'b', { per: 'day' }), '/v1/ledgers/usd/budgets/b?per=day'),
    getPeriod: read(() => client.getPeriod('usd'), '/v1/ledgers/usd/period'),
    async closePeriod() {
      day += 86_400_000
      const body = { closedThrough: new Date(day).toISOString().slice(0, 10) }
      return [() => client.closePeriod('usd', body), 'PUT', '/v1/ledgers/usd/period', body]
    },
    async placeOrder() {
      const body = await basket()
      return [() => client.orders.place(id(), body), 'PUT', `/v1/orders/${id()}`, body]
    },
    async 'placeOrder, approved'() {
      const body = { ...(await basket()), approve: true }
      return [() => client.orders.place(id(), body), 'PUT', `/v1/orders/${id()}`, body]
    },
    approveOrder: step('approve'),
    shipOrder: step('ship', {}, 'approve'),
    cancelOrder: step('cancel', {}, 'approve'),
    extendOrder: step('extend', { shipBy: '2041-01-01T00:00:00Z' }),
    shipPart: part('shipment', 'shipments', { total: '1' }),
    amendOrder: part('amend', 'amendments', { total: '3' }),
    // It settles the order first, as its event hasn't come.
    refundOrder: part('refund', 'refunds', { total: '1' }, 'ship'),
    listHistory: list((query) => client.orders.history('parcels', query), '/v1/orders/parcels/history'),
    getOrder: read(() => client.orders.get('o1'), '/v1/orders/o1'),
    listOrders: list(client.orders.list, '/v1/orders', { customer: 'subject' }),
    'listOrders, open': list(client.orders.list, '/v1/orders', { open: true }),
    'listOrders, by reference': list(client.orders.list, '/v1/orders', { reference: 'cart' }),
  }
}
