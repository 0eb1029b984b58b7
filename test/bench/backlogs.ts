import { randomUUID } from 'node:crypto'
import { load } from './load.js'
import { printTable } from './report.js'
import { creditOf, holdIn, PLENTY, times, walletPath } from './requests.js'
import { createRig } from './rig.js'

async function credits(bookedOn) {
  const rig = await createRig()
  const credit = () => creditOf(randomUUID(), { bookedOn })
  await rig.measure(() => rig.ok('POST', '/v1/batch', { commands: [credit()] }))
  const batch = await rig.measure(() => rig.ok('POST', '/v1/batch', { commands: times(100, credit) }))
  const single = async () => [
    (await rig.send('POST', `${walletPath(randomUUID())}/credit`, { amount: '1', bookedOn }, 'k')).status,
  ]
  const { rate } = await load(rig, { instances: 32, seconds: 2 }, () => () => single)
  return { ...batch, rate }
}

async function besideLapsed(count) {
  const rig = await createRig()
  const path = walletPath('seats')
  await rig.setup.batch([creditOf('seats'), ...times(count, () => holdIn('seats', { expiresIn: 600 }))])
  rig.time.elapsed += 601_000

  const requests = {
    Read: ['GET', path],
    'List of wallets': ['GET', '/v1/ledgers/usd/wallets'],
    'Debit of more than there is': ['POST', `${path}/debit`, { amount: `${PLENTY}0` }, 'k'],
    Hold: ['PUT', `${path}/holds/next`, { amount: '1' }],
  }
  const rows = []
  for (const [name, request] of Object.entries(requests)) {
    // Each write meets the whole backlog, unless the one before has recorded it.
    const { result, ms, roundTrips, writeUnits } = await rig.measure(() => rig.send(...request))
    const isExact = !JSON.stringify(result.body).includes('heldIncludesLapsed')
    rows.push({
      Lapsed: count,
      Request: name,
      Status: result.status,
      Exact: isExact ? 'yes' : 'no',
      ms,
      'Round trips': roundTrips,
      'Write units': writeUnits,
    })
  }
  return rows
}

export async function backlogs() {
  const [undated, backdated] = [await credits(), await credits('2020-01-01')]
  const row = (Measure, field) => ({
    Measure,
    Undated: undated[field],
    Backdated: backdated[field],
    Ratio: backdated[field] / undated[field],
  })
  printTable('Credits to different wallets (modelled)', [
    row('A batch of 100: ms', 'ms'),
    row('A batch of 100: write units', 'writeUnits'),
    row('A second, from 32 instances', 'rate'),
  ])

  const rows = []
  for (const count of [300, 1000, 12_000, 100_000]) rows.push(...(await besideLapsed(count)))
  printTable('Beside holds that have lapsed together (modelled)', rows)
}
