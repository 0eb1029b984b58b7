import { expect, test } from 'vitest'
import { ok } from '../support/index.js'
import { MARCH, rowsOf, useShop } from './on-books.js'
import { fails, succeeds } from './run.js'

const shop = useShop()
const { wallet, verb, query } = shop

test("legs in CSV are the export's, with users' text kept as text and every digit of an amount", async () => {
  const notes = { reason: '=1+1,"\n\'); DROP TABLE legs', metadata: { é: '\ud83d\ude00' } }
  for (let n = 0; n < 2; n++) await ok(wallet('-x').credit('9'.repeat(30), notes))
  const sorted = 'SELECT * FROM legs ORDER BY booked_on, ledger, wallet, seq, account'
  const lines = (csv: string) => csv.split('\r\n').sort()
  expect(lines(await succeeds(verb('sql', sorted, '--format', 'csv')))).toEqual(lines(await succeeds(verb('export'))))
  expect(
    await query("SELECT sum(amount_minor) s, count(*) n, min(reason) r FROM legs WHERE account = 'wallet:-x';"),
  ).toEqual([{ s: `1${'9'.repeat(29)}8`, n: 2, r: notes.reason }])
})

test('in CSV any type keeps its digits, and no text is a formula under any name', async () => {
  const [wide, half] = ['9'.repeat(30), `${'9'.repeat(30)}.50`]
  const sql = `SELECT * FROM (VALUES ('-1.50'), ('=1;2'), (''), (NULL)) AS odd (amount), (SELECT '@x' AS type,
    '"=a"'::JSON ->> '$' AS "=""c1", -0.5 AS c0, [${wide}::DECIMAL(38,0)] AS list, {x: ${half}} AS struct, true AS yes,
    TIMESTAMPTZ '2030-03-01 10:00:00+01' AS made, -INTERVAL 1 DAY AS span) ORDER BY amount`
  const rest = `"'@x","'=a",-0.5,"[${wide}]","{""x"":${half}}","true","2030-03-01T09:00:00.000Z","'-1 day"`
  expect((await succeeds(verb('sql', sql, '--format', 'csv'))).split('\r\n')).toEqual([
    `"amount","type","'=""c1","c0","list","struct","yes","made","span"`,
    ...['""', `"'-1.50"`, `"'=1;2"`, ''].map((amount) => `${amount},${rest}`),
    '',
  ])
  expect(await succeeds(verb('sql', "SELECT '-1.50' AS amount", '--format', 'csv'))).toBe('"amount"\r\n-1.50\r\n')
})

test('half of a surrogate pair stops no query, and the export has it unchanged', async () => {
  await ok(wallet('ada').credit('1', { reason: '\ud800\\ud800', metadata: { note: '\udc00' } }))
  const notes = "SELECT reason, json ->> '$.reason' AS same, metadata ->> 'note' AS note FROM entries WHERE seq = 6"
  expect(await query(notes)).toEqual([{ reason: '\ufffd\\ud800', same: '\ufffd\\ud800', note: '\ufffd' }])
  expect(await succeeds(shop.kept('export', '--json'))).toContain('"reason":"\\ud800\\\\ud800"')
})

test('wallets, holds and orders are as they are now, and orders are scanned only when they are named', async () => {
  await shop.rig.earmark.funded('10000')
  await shop.rig.earmark.order('o1').approved({ shipBy: '2030-05-01T00:00:00Z' })
  await query('FROM entries')
  await ok(wallet('ada').hold('taxi', '500', { metadata: { to: 'Leeds' }, expiresAt: '2030-05-01T10:00:00.123Z' }))

  const calls = shop.intercept((_, __, pass) => pass())
  const holds = await query(`
    SELECT ref, status, remaining_minor, expires_at, metadata, available_minor
    FROM holds JOIN wallets USING (ledger, wallet) WHERE ledger = 'gbp' AND ref <> 'orders' ORDER BY ref`)
  expect(holds).toMatchObject([
    { ref: 'room', status: 'captured', remaining_minor: '0', metadata: null, available_minor: '10301' },
    { ref: 'taxi', remaining_minor: '500', expires_at: '2030-05-01T10:00:00.123Z', metadata: '{"to":"Leeds"}' },
  ])
  expect(JSON.stringify(calls.mock.calls)).not.toContain('order#')
  expect(await query('SELECT id, status, total_minor FROM "Orders"')).toEqual([
    { id: 'o1', status: 'approved', total_minor: '3000' },
  ])
})

test('a query that is wrong, or would write, download or read a file, is refused before the table is read', async () => {
  const calls = shop.intercept((_, __, pass) => pass())
  for (const [sql, cause] of [
    ['SELEC 1', 'syntax error'],
    ['SELECT nope FROM legs', '"nope" not found'],
    ['INSTALL httpfs', 'one SELECT'],
    ["SELECT 1; COPY legs TO 'legs.csv'", 'one SELECT'],
    ["FROM read_text('package.json')", 'disabled by configuration'],
    ["FROM sqlite_scan('a', 'b')", 'sqlite_scanner extension'],
  ]) {
    await fails(verb('sql', sql), 2, cause)
  }
  expect(calls).not.toHaveBeenCalled()
  await fails(verb('sql', `SELECT sum(${'9'.repeat(38)}::DECIMAL(38,0)) FROM legs`), 2, 'Overflow')
})

test('a statement and a trial balance in CSV have the figures of their tables', async () => {
  const statement = rowsOf(await succeeds(verb('statement', 'gbp', 'ada', ...MARCH, '--format', 'csv')))
  expect(statement.map(({ type, amount, balance, reference }) => [type, amount, balance, reference])).toEqual([
    ['opening', '', '100.00', ''],
    ['wallet.credited', '50.00', '150.00', 'pay_2'],
    ['hold.captured', '-14.99', '135.01', 'pay_1'],
    ['closing', '', '135.01', ''],
  ])
  const accounts = rowsOf(await succeeds(verb('trial-balance', '--ledger', 'gbp', ...MARCH, '--format', 'csv')))
  const total = (name: string) => accounts.reduce((sum, row) => sum + Number(row[name].replace('.', '')), 0)
  expect(['opening_debit', 'credits', 'closing_credit'].map(total)).toEqual([10700, 10949, 19350])
  expect(accounts[0]).toMatchObject({ account: 'cash', debits: '61.00', final: 'false' })
})

test('close can be repeated, and refuses a day that is not over or moves the period back', async () => {
  const close = (day: string) => verb('close', '--ledger', 'gbp', '--through', day)
  for (let n = 0; n < 2; n++) await succeeds(close('2030-03-31'))
  await fails(close('2030-04-02'), 2, 'can be closed once it has been over for 15 minutes')
  await fails(close('2030-03-30'), 2, 'never moves back')
})
