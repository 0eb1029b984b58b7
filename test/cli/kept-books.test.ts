import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { failure } from '../../infra/tools/local/engine.js'
import { entryKey } from '../../shared/store/format/keys.js'
import { ok } from '../support/index.js'
import { moveTo } from './march.js'
import { ADA, GBP, useShop } from './on-books.js'
import { asJson, cli, fails, succeeds } from './run.js'

const shop = useShop()
const { wallet, verb, kept, gbpThrough } = shop

const filesOfCopy = () => readdirSync(shop.books, { recursive: true }).map((name) => join(shop.books, name))
const isScanOfTable = (operation, request) => operation === 'Scan' && request.Segment === 0

test('a later run reads the wallets and what is new, and gives what a scan gives, from private files', async () => {
  await succeeds(kept('export'))
  await ok(wallet('ada').debit('1', { bookedOn: '2030-02-21' }))
  await ok(wallet('eve').credit('5'))
  await shop.rig.earmark.funded('5', 'shelf', 'stock')

  const calls = shop.intercept((_, __, pass) => pass())
  const exported = await succeeds(kept('export'))
  const entries = [...JSON.stringify(calls.mock.calls).matchAll(/entry#(\w+#\w+)"},"sk":{"S":"0+(\d+)/g)]
  expect(entries.map(([, id, seq]) => `${id} ${seq}`).sort()).toEqual([
    'gbp#ada 5',
    'gbp#ada 6',
    'gbp#eve 1',
    'stock#shelf 1',
  ])
  expect(calls.mock.calls.filter(([name, request]) => name === 'Query' || isScanOfTable(name, request))).toEqual([])
  expect(exported).toBe(await succeeds(verb('export')))

  expect(filesOfCopy().join()).toContain('legs/ledger=gbp/month=2030-02/')
  const modes = [shop.books, ...filesOfCopy()].map((path) => statSync(path).mode & 0o777)
  expect(new Set(modes)).toEqual(new Set([0o700, 0o600]))
})

test("just after a closing it scans once, and doesn't trust the list of wallets", async () => {
  await gbpThrough('2030-03-31')
  await ok(wallet('late').credit('5', { bookedOn: '2030-03-30' }))
  await ok(shop.rig.earmark.closePeriod('2030-03-31', 'gbp'))
  const calls = shop.intercept(async (_, request, pass) => (request.IndexName ? { Items: [] } : pass()))
  for (let run = 0; run < 2; run++) expect(await gbpThrough('2030-03-31')).toMatchObject({ final: true, entries: 9 })
  expect(calls.mock.calls.filter((call) => isScanOfTable(...call))).toHaveLength(1)
})

test('a gap among the new entries leaves the copy as it was, and other ledgers can still be read', async () => {
  await succeeds(kept('export'))
  const before = readFileSync(join(shop.books, 'books.json'), 'utf8')
  for (const amount of ['1', '2']) await ok(wallet('ada').credit(amount))
  await shop.rig.remove(entryKey(ADA, 6))
  await fails(kept(...GBP, '2030-04-30'), 1, 'gbp/ada entry 6 is missing')
  expect(readFileSync(join(shop.books, 'books.json'), 'utf8')).toBe(before)
  await succeeds(kept('export', '--ledger', 'points'))
})

test.each(['*', '?', '[1]'])('a folder with %s in its name is only itself, beside a copy of it', async (mark) => {
  const args = verb('export', '--books', `${shop.books}${mark}`)
  const exported = await succeeds(args)
  cpSync(`${shop.books}${mark}`, `${shop.books}1`, { recursive: true })
  expect(await succeeds(args)).toBe(exported)
})

test("a damaged copy is an error, and so is a folder that isn't one", async () => {
  await gbpThrough('2030-03-31')
  const run = kept(...GBP, '2030-03-31')
  const file = filesOfCopy().find((path) => /legs.*parquet$/.test(path))
  const bytes = readFileSync(file)
  writeFileSync(file, bytes.with(40, bytes[40] ^ 1))
  await fails(run, 1, /is damaged: legs.* is not as it was written. Delete the folder/)
  rmSync(file)
  await fails(run, 1, /is damaged: legs.* is missing/)
  writeFileSync(join(shop.books, 'books.json'), '{')
  await fails(run, 1, 'is damaged: books.json')
  writeFileSync(join(shop.books, '.books.lock/CURRENT'), 'x')
  await fails(run, 1, 'is damaged: .books.lock')
  rmSync(join(shop.books, 'books.json'))
  await fails(run, 1, 'is damaged: books.json is missing')

  rmSync(shop.books, { recursive: true })
  mkdirSync(shop.books)
  writeFileSync(join(shop.books, 'books.json'), '["Middlemarch"]')
  await fails(run, 2, 'Give --books a new or empty folder')
  await fails(kept('audit'), 2, 'Give --books a new or empty folder')
  expect(readdirSync(shop.books)).toEqual(['books.json'])
  await fails(verb('export', '--books', ''), 2, '--books is empty')
})

test.each([true, false])(
  'a scan in any order, which passes entries before they are written, is final with them all (may read by key: %s)',
  async (mayGet) => {
    const scanned = new Set()
    shop.intercept(async (operation, { Segment }, pass) => {
      if (operation !== 'Scan') {
        if (!mayGet && scanned.size > 0) throw failure('AccessDeniedException', 'Only Scan is allowed')
        return pass()
      }
      const { Items } = await pass()
      if (scanned.has(Segment)) return { Items }
      scanned.add(Segment)
      // The first scan misses a whole wallet, and the middle of another.
      const passed = ({ pk, sk }) => pk.S.endsWith('#bob') || (pk.S === 'entry#gbp#ada' && Number(sk.S) === 3)
      return { Items: Items.filter((item) => !passed(item)).sort((a, b) => (a.sk.S < b.sk.S ? 1 : -1)) }
    })
    await ok(shop.rig.earmark.closePeriod('2030-03-31', 'gbp'))
    const [gbp] = (await asJson(verb(...GBP, '2030-03-31'))).ledgers
    expect(gbp).toMatchObject({ final: true, entries: 8, wallets: { inCredit: { total: '13801' } } })
  },
)

test('a table that was rewound, and has used its seqs again, is copied afresh', async () => {
  await moveTo(shop.rig, '2030-04-02T10:00Z')
  await ok(wallet('ada').credit('700'))
  await gbpThrough('2030-04-30')
  await succeeds(verb('rewind', '--to', '2030-04-02T09:30Z', '--apply', '--save', `${shop.books}.jsonl`))
  await ok(wallet('ada').credit('3'))
  const { out, err } = await cli(kept(...GBP, '2030-04-30', '--json'))
  expect(err).toContain('has entries that the table no longer has, so it is being made afresh')
  expect(JSON.parse(out).ledgers[0].accounts[0]).toEqual({ account: 'cash', total: '-17103' })
})

test('a long run says how far it has come, apart from its result', async () => {
  const quick = await cli(kept('export'))
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  shop.intercept((_, __, pass) => {
    vi.advanceTimersByTime(5000)
    return pass()
  })
  const slow = await cli(kept('export'))
  expect([quick.err, slow.out]).toEqual([expect.stringMatching(/^Exported[^\n]*\n$/), quick.out])
  expect(slow.err).toMatch(/^Listed 5 wallets\n/)
})
