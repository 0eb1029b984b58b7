import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'csv-parse/sync'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import type { Rig } from '../audit/rig.js'
import { londonInApril } from './march.js'
import { cli, fails, folder, succeeds } from './run.js'

let rig: Rig
beforeAll(async () => {
  rig = await londonInApril()
})
afterAll(() => rig.earmark.stop())

const exporting = (...args: string[]) => ['export', ...args, '--url', rig.earmark.url]
const rowsOf = (csv: string) => parse<Record<string, string>>(csv, { columns: true })

test('rows are in order of booking day, ledger, wallet and seq', async () => {
  const rows = rowsOf(await succeeds(exporting()))
  expect([...new Set(rows.map((row) => `${row.booked_on} ${row.ledger}/${row.wallet} ${row.seq}`))]).toEqual([
    '2030-02-20 gbp/ada 1',
    '2030-02-25 gbp/dee 2',
    '2030-03-10 gbp/ada 5',
    '2030-03-15 gbp/ada 3',
    '2030-03-15 gbp/bob 2',
    '2030-03-15 gbp/cy 1',
    '2030-03-15 gbp/cy 2',
    '2030-03-15 gbp/dee 3',
    '2030-03-15 points/ada 1',
    '2030-04-01 gbp/ada 4',
    '2030-04-02 gbp/cy 3',
    '2030-04-02 gbp/cy 4',
  ])
  expect(Object.entries(rows[4]).at(-1)).toEqual(['reference', 'pay_2'])
})

test("--wallet reads one wallet with no scan, and its legs add up to the month's balance", async () => {
  const calls = vi.spyOn(rig.tap, 'call')
  onTestFinished(() => calls.mockRestore())
  const manifest = join(folder, 'ada.csv')
  const ada = ['--ledger', 'gbp', '--wallet', 'ada', '--through', '2030-03-31']
  const rows = rowsOf(await succeeds(exporting(...ada, '--manifest', manifest)))
  expect(new Set(calls.mock.calls.map(([operation]) => operation))).toEqual(new Set(['GetItem', 'BatchGetItem']))

  const own = rows.filter(({ account }) => account === 'wallet:ada')
  expect([rows.length, own.reduce((sum, row) => sum + Number(row.amount_minor), 0)]).toEqual([6, 13501])
  expect(rowsOf(readFileSync(manifest, 'utf8'))).toMatchObject([{ wallet: 'ada', exported: '3', after: '1' }])
  expect((await cli(exporting(...ada, '--json'))).err).toContain(
    'For a balance on a booking day, run "earmark balances"',
  )
})

test('--wallet needs its ledger, and a wallet that exists', async () => {
  await fails(exporting('--wallet', 'ada'), 2, '--wallet needs --ledger')
  await fails(exporting('--ledger', 'gbp', '--wallet', 'Ada'), 2, 'gbp/Ada has no entries.')
  await fails(exporting('--ledger', 'gbp', '--wallet', ''), 2, "A wallet's id must be")
})

test('a signal leaves no manifest', async () => {
  const manifest = join(folder, 'interrupted.csv')
  const child = spawn(process.execPath, [
    '--import',
    'tsx',
    'infra/tools/cli/main.ts',
    ...exporting('--manifest', manifest),
  ])
  const exited = once(child, 'exit')
  let hadManifest = false
  const call = rig.tap.call.bind(rig.tap)
  const calls = vi.spyOn(rig.tap, 'call').mockImplementation(async (...request) => {
    hadManifest ||= existsSync(manifest)
    child.kill('SIGTERM')
    await exited
    return call(...request)
  })
  onTestFinished(() => calls.mockRestore())
  expect([await exited, hadManifest, existsSync(manifest)]).toEqual([[null, 'SIGTERM'], true, false])
})
