import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { printTable } from './report.js'
import { creditOf, FAR, holdIn, times, walletPath } from './requests.js'
import { createRig } from './rig.js'

const DUE = 10_000

/** Many wallets at once, and many deadlines at once. */
export async function crowds() {
  const rig = await createRig()
  const each = async (wallet) => {
    await rig.ok('POST', `${walletPath(wallet)}/credit`, { amount: '5000' }, randomUUID())
    await rig.ok('PUT', `${walletPath(wallet)}/holds/${randomUUID()}`, { amount: '1250', expiresIn: 900 })
  }
  const { conflicts, byPartition, writeUnits, ms } = await rig.measure(() =>
    Promise.all(times(1000, () => each(randomUUID()))),
  )
  const share = (100 * Math.max(...byPartition.values())) / writeUnits
  printTable('1,000 new wallets, each credited and held at once (modelled)', [
    { Conflicts: conflicts, 'Partition and index keys': byPartition.size, "Busiest key's % of units": share, ms },
  ])

  const rows = []
  for (const [Due, prepare] of Object.entries(BACKLOGS)) rows.push({ Due, ...(await sweepAfter(prepare)) })
  printTable('10,000 due at once, and one run of the sweeper (modelled)', rows)
}

async function placeAll({ setup, time }, more, ...steps) {
  for (let at = 0; at < DUE; at++) {
    const path = `/v1/orders/${randomUUID()}`
    const approveBy = new Date(time.now() + 60_000).toISOString()
    await setup.ok('PUT', path, { customer: `c${at}`, ledger: 'usd', total: '3000', shipBy: FAR, approveBy, ...more })
    for (const step of steps) await setup.ok('POST', `${path}/${step}`)
  }
}

const BACKLOGS = {
  'holds in one wallet': ({ setup }) =>
    setup.batch([creditOf('big'), ...times(DUE, () => holdIn('big', { expiresIn: 60 }))]),
  'holds in 10,000 wallets': ({ setup }) =>
    setup.batch(times(DUE, (at) => [creditOf(`w${at}`), holdIn(`w${at}`, { expiresIn: 60 })]).flat()),
  'overdue orders': (rig) => placeAll(rig),
  async 'shipped orders that share a stock wallet, their events lost'(rig) {
    await rig.setup.batch([creditOf('big', { ledger: 'stock' }), ...times(DUE, (at) => creditOf(`c${at}`))])
    await placeAll(rig, { reserve: [{ ledger: 'stock', wallet: 'big', amount: '1' }] }, 'approve', 'ship')
  },
}

async function sweepAfter(prepare) {
  const rig = await createRig()
  await prepare(rig)
  // Their deadlines are the latest, so a sweeper that only went oldest first would come to them last.
  const others = times(20, (at) => `other${at}`)
  await rig.setup.batch(others.flatMap((wallet) => [creditOf(wallet), holdIn(wallet, { expiresIn: 590 })]))
  rig.time.elapsed += 600_000

  const { ms, result } = await rig.measure(() => rig.sweep({}))
  assert.equal(result.due, DUE + others.length)
  const began = rig.time.now() - ms
  let waited = 0
  for (const wallet of others) {
    const [last] = (await rig.setup.ok('GET', `${walletPath(wallet)}/entries?order=desc&limit=1`)).data
    assert.equal(last.type, 'hold.expired')
    waited = Math.max(waited, Date.parse(last.at) - began)
  }
  return { Seconds: ms / 1000, Left: result.left, "Other wallets' wait, seconds": waited / 1000 }
}
