import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Engine } from '../../infra/tools/local/engine.js'
import { serve } from '../../infra/tools/local/http.js'
import { AWS_JSON, answerAws } from '../../infra/tools/local/sdk.js'
import { createClient } from '../../shared/client/index.js'
import { ask, launch, launchStart, ledgers, scratch, started } from './support.js'

function projectWith(settings: object, name = 'cdk.json'): string {
  const folder = scratch()
  // As a Windows editor saves it.
  writeFileSync(join(folder, name), `\uFEFF${JSON.stringify(settings, null, 2).replaceAll('\n', '\r\n')}`)
  return folder
}

async function anotherEngine(): Promise<string> {
  const engine = new Engine()
  const server = await serve({
    port: 0,
    report: console.error,
    responders: [
      async ({ headers, body }) => ({
        ...(await answerAws(engine, `${headers['x-amz-target']}`, `${body}`)),
        headers: { 'content-type': AWS_JSON },
      }),
    ],
  })
  onTestFinished(server.close)
  return server.url
}

test('with no flags it reads cdk.json, prints a curl line that works, delivers by itself and keeps its data', async () => {
  const project = projectWith({ context: { earmark: { ledgers } } })
  const { url, token, printed, kill } = await launchStart([], project)

  const [name, value, target] = await printed(/curl -H "([^:]+): ([^"]+)" (\S+)\s/)
  expect(await (await fetch(target, { headers: { [name]: value } })).json()).toMatchObject({ balance: '0', version: 0 })

  const { wallet, orders } = createClient({ url, token })
  await wallet('usd', 'ada').credit({ amount: 5000n })
  await orders.place('o1', { customer: 'ada', ledger: 'usd', total: 3000n, shipBy: '2999-01-01T00:00:00Z' })
  await orders.approve('o1')
  await orders.ship('o1')
  await expect.poll(async () => (await orders.get('o1'))?.funds, { timeout: 30_000 }).toBe('settled')
  expect((await kill('SIGINT')).code).toBe(0)

  const again = await started({ data: join(project, '.earmark') })
  expect((await createClient({ url: again.url, token }).wallet('usd', 'ada').get()).balance).toBe(2000n)
})

test('--config, --stage, --manual and --dynamodb each take effect', async () => {
  const stages = { game: { ledgers: { gems: { unit: 'gem', exponent: 0 } } } }
  const project = projectWith({ ledgers, stages }, 'earmark.json')
  const dynamodb = await anotherEngine()
  const flags = ['--config', 'earmark.json', '--stage', 'game', '--manual', '--dynamodb', dynamodb]
  const { url, token } = await launchStart(flags, project)

  await ask(`${url}/_local/clock`, { now: '2030-01-01T00:00:00Z' })
  const credited = await createClient({ url, token }).wallet('gems', 'ada').credit({ amount: 7n })
  expect(credited).toMatchObject({ entry: { at: '2030-01-01T00:00:00.000Z' } })
  await ask(`${url}/_local/deliver`, {})
  expect((await ask(`${url}/_local/events?limit=1`)).body.data).toMatchObject([{ detailType: 'wallet.credited' }])
  expect(existsSync(join(project, '.earmark'))).toBe(false)

  const second = await started({ ...stages.game, dynamodb })
  expect((await second.client.wallet('gems', 'ada').get()).balance).toBe(7n)
  const scan = await fetch(`${second.url}/_local/dynamodb`, {
    method: 'POST',
    headers: { 'x-amz-target': 'DynamoDB_20120810.Scan' },
    body: '{"TableName":"earmark"}',
  })
  expect((await scan.json()).Count).toBe(4)
})

test('a taken port gets one line, and --memory leaves no folder', async () => {
  const { port } = new URL((await started()).url)
  const project = projectWith({ ledgers })
  const { code, stderr } = await launch('infra/tools/cli/main.ts', ['start', '--memory', '--port', port], project).ended
  expect(code).not.toBe(0)
  expect(stderr).toMatch(new RegExp(`^.*Port ${port} is already in use\\. Choose another with --port.*\n$`))
  expect(existsSync(join(project, '.earmark'))).toBe(false)
})

const receiver = (pattern: object) => ({
  receivers: [{ name: 'Mine', pattern, command: { op: 'settle', ledger: 'usd', wallet: 'ada', ref: '$.detail.id' } }],
})

test.each([
  [{ ledgers: undefined }, 'ledgers is required'],
  [{ ledgers: { usd: { unit: 'USD', exponent: '2' } } }, 'ledgers.usd.exponent must be a whole number'],
  [{ ledger: {} }, 'ledger is not a known field'],
  [{ stage: 'prod' }, 'stage "prod" is not declared'],
  [{ dynamodb: 'localhost:8000' }, '--dynamodb must be an http:// URL'],
  [receiver({ detail: { total: [{ numeric: ['>', 0] }] } }), 'Receiver Mine uses "numeric"'],
  [receiver({ source: [{ 'anything-but': 'x' }] }), 'uses "anything-but"'],
  [receiver({ source: [{ prefix: { 'equals-ignore-case': 'x' } }] }), 'uses "equals-ignore-case"'],
  [receiver({ $or: [{ source: ['a'] }, { source: ['b'] }] }), 'uses "$or"'],
])('%j does not start, and one line says why', async (options, reason) => {
  const { message } = await started(options).catch((error) => error)
  expect(message).toContain(reason)
  expect(message).not.toContain('\n')
})

test('a --dynamodb that is not DynamoDB is named', async () => {
  const { url } = await started()
  await expect(started({ dynamodb: url })).rejects.toThrow(`Can't use DynamoDB at ${url}`)
})

test('the demo tells its story', async () => {
  const { code, stdout } = await launch('infra/tools/demo.ts').ended
  expect(code).toBe(0)
  expect(stdout.replace(/ +/g, ' ').split('\n')).toEqual(
    expect.arrayContaining([
      ' Never written, it reads as a blank 0.00 0.00 0.00',
      ' Check out order-1 for 30.00: approved, funds held 50.00 30.00 20.00',
      ' Check out order-2 for 30.00: refused, INSUFFICIENT_FUNDS 50.00 30.00 20.00',
      ' Ship a parcel worth 10.00: approved, funds held 50.00 30.00 20.00',
      ' Its event arrives: approved, funds held 40.00 20.00 20.00',
      ' Ship the rest: shipped, funds settled 20.00 0.00 20.00',
      ' Refund 10.00 of order-1 30.00 0.00 30.00',
      ' Cancel order-3: cancelled, funds released 30.00 0.00 30.00',
      ' A day later: cancelled (overdue), funds released 30.00 0.00 30.00',
    ]),
  )
})

test("it stops although a browser's spare connection has never sent a request", async () => {
  const local = await started()
  const spare = connect(Number(new URL(local.url).port), '127.0.0.1')
  await once(spare, 'connect')
  // Connections are accepted in order, so the server has the spare one by now.
  await ask(`${local.url}/_local/clock`)
  await Promise.all([local.stop(), once(spare, 'close')])
  expect(spare.destroyed).toBe(true)
})
