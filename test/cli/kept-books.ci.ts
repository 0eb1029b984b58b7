import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { distPath } from '../../infra/dist.js'
import { entryKey } from '../../shared/store/format/keys.js'
import { announcement } from '../infra/tools.js'
import { CONFIG, ok } from '../support/index.js'
import { londonInApril, moveTo } from './march.js'
import { ADA, GBP, useShop } from './on-books.js'
import { cli, folder, saved, succeeds } from './run.js'

const shop = useShop()
const { wallet, verb, kept, gbpThrough } = shop

const start = (args: string[], env?: object) =>
  spawn(process.execPath, [distPath('cli/main.js'), ...args], { env: { ...process.env, ...env } })

const parquetIn = (books: string) =>
  readdirSync(books, { recursive: true })
    .filter((name) => name.endsWith('.parquet'))
    .sort()

test('runs that start at once on a new folder each give the whole export', async () => {
  const outputs = await Promise.all([1, 2, 3].map(() => text(start(kept('export')).stdout)))
  expect(outputs).toEqual(Array(3).fill(await succeeds(verb('export'))))
})

test('a run that is killed at any call leaves a copy that works, and nothing in TMPDIR', async () => {
  const TMPDIR = mkdtempSync(join(folder, 'tmp-'))
  for (const fatal of [1, 2, 3, 4]) {
    await ok(wallet('ada').credit('1'))
    const child = start(kept('export'), { TMPDIR })
    let calls = 0
    const spy = shop.intercept((_, __, pass) => {
      if (++calls === fatal) child.kill('SIGKILL')
      return pass()
    })
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL'])
    spy.mockRestore()
    expect(await cli(kept('export'))).toEqual(await cli(verb('export')))
  }
  await vi.waitFor(() => expect(readdirSync(TMPDIR)).toEqual([]), 10_000)
})

test('a file that a killed run wrote and never listed is not read, and is removed', async () => {
  const whole = await succeeds(kept('export'))
  const files = parquetIn(shop.books)
  const legs = join(
    shop.books,
    files.find((name) => name.startsWith('legs')),
  )
  copyFileSync(legs, legs.replace('.parquet', '-2.parquet'))
  expect([await succeeds(kept('export')), parquetIn(shop.books)]).toEqual([whole, files])
})

test("many runs leave few files, and another runtime's folder is made afresh", async () => {
  for (let run = 0; run < 12; run++) {
    await ok(wallet('ada').credit('1'))
    await succeeds(kept('export'))
  }
  expect(parquetIn(shop.books).filter((name) => /^legs.*2030-04/.test(name)).length).toBeLessThan(9)
  expect(await succeeds(kept('export'))).toBe(await succeeds(verb('export')))
  expect(await succeeds(kept('audit'))).toContain('No findings.')

  const other = await londonInApril()
  onTestFinished(() => other.earmark.stop())
  const there = ['export', '--url', other.earmark.url]
  const { out, err } = await cli([...there, '--books', shop.books])
  expect([out, err]).toEqual([await succeeds(there), expect.stringContaining('afresh')])
})

test('audit --books passes a copy that is behind, and finds a wallet that the list never showed', async () => {
  await gbpThrough('2030-03-31')
  await ok(wallet('late').credit('5', { bookedOn: '2030-03-30' }))
  await ok(wallet('ada').credit('5'))
  expect(await succeeds(kept('audit'))).toContain('No findings.')

  await ok(shop.rig.earmark.closePeriod('2030-03-31', 'gbp'))
  await moveTo(shop.rig, '2030-04-02T09:15Z')
  shop.intercept(async (_, request, pass) => (request.IndexName ? { Items: [] } : pass()))
  await gbpThrough('2030-03-31')
  await shop.rig.edit(entryKey(ADA, 1), (data) => Object.assign(data, { reason: 'Rewritten' }))
  const { code, out } = await cli(kept('audit', '--json'))
  const findings = JSON.parse(out).findings.map(({ code, subject }) => `${code} ${subject}`)
  expect([code, findings]).toEqual([1, ['BOOKS gbp/ada', 'BOOKS gbp/late']])
})

test.each([0, 1, 2])('a table that was restored, and has had %i entries since, is copied afresh', async (count) => {
  const restore = await shop.rig.save()
  await ok(wallet('ada').credit('700'))
  await gbpThrough('2030-04-30')
  await restore()
  for (let n = 0; n < count; n++) await ok(wallet('ada').credit('3'))
  const { out, err } = await cli(kept(...GBP, '2030-04-30', '--json'))
  expect(err).toContain('afresh')
  expect(JSON.parse(out).ledgers[0].accounts[0]).toEqual({ account: 'cash', total: `${-17100 - 3 * count}` })
})

test('earmark start, the client and the functions load no DuckDB', async () => {
  const server = start(['start', '--memory', '--port', '0', '--config', saved('config.json', CONFIG)])
  onTestFinished(() => void server.kill())
  await announcement(server, /listening on (\S+)/)
  expect(readFileSync(`/proc/${server.pid}/maps`, 'utf8')).not.toContain('duckdb')

  const bundles = ['functions', 'cjs'].flatMap((part) =>
    readdirSync(distPath(part), { recursive: true }).flatMap((name) =>
      /\.[cm]?js$/.test(name) ? distPath(part, name) : [],
    ),
  )
  expect(bundles.length).toBeGreaterThan(4)
  expect(bundles.filter((path) => readFileSync(path, 'utf8').includes('@duckdb'))).toEqual([])
})

test('a history of several files is copied with each entry once, by scan and by key', async () => {
  await gbpThrough('2030-04-30')
  const credit = (n: number) => wallet('eve').command('credit', { amount: '1', key: `k${n}` })
  await shop.rig.earmark.runAll(Array.from({ length: 5500 }, (_, n) => credit(n)))
  const counts = "SELECT count(*) AS legs, count(DISTINCT seq) AS entries FROM legs WHERE wallet = 'eve'"
  for (const how of [kept, verb]) {
    expect(JSON.parse(await succeeds(how('sql', counts, '--json')))).toEqual([{ legs: 11_000, entries: 5500 }])
  }
  expect(parquetIn(shop.books).filter((name) => /^legs.*gbp.*2030-04/.test(name))).toHaveLength(3)
})
