import { readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { parseAge, parseDay, parseTime, parseTimeIn } from '../../infra/tools/cli/arguments.js'
import { NOTES } from '../../infra/tools/cli/help.js'
import { findTarget } from '../../infra/tools/cli/target.js'
import { fails, saved, succeeds } from './run.js'

test.each(['2027-02-01', ' 2027-02-01\r', '2027/02/01', '2027-2-1', '2027.02.01'])(
  '%j is the first of February',
  (text) => expect(parseDay(text)).toBe('2027-02-01'),
)

test.each(['01/02/2027', '1.2.2027', '31-01-2027', '01/02/27', '01/02/2027 10:00'])('%j is not guessed at', (text) => {
  expect(() => parseDay(text)).toThrow('day or the month')
  expect(() => parseTime(text)).toThrow('day or the month')
})

test.each(['2027-02-29', '2027-13-01', '2027-02', 'yesterday', '46419', '', '2027-02-01T00:00:00Z'])(
  '%j is no day',
  (text) => expect(() => parseDay(text)).toThrow('YYYY-MM-DD'),
)

test.each([
  ['2027-02-01', '2027-02-01T00:00:00Z'],
  ['2027-02-01T09:30Z', '2027-02-01T09:30:00Z'],
  ['2027-02-01 09:30:15 UTC', '2027-02-01T09:30:15Z'],
  ['2027-02-01T09:30+01:00', '2027-02-01T08:30:00Z'],
  ['2027-02-01T09:30:00.250-05:00', '2027-02-01T14:30:00.250Z'],
])('the time %j is %s', (text, time) => expect(parseTime(text)).toBe(Date.parse(time)))

test.each(['2027-02-01T09:30', '2027-02-01 09:30:00', '2027-02-30T00:00Z', '1800000000'])('%j is no time', (text) =>
  expect(() => parseTime(text)).toThrow('with Z or an offset'),
)

test.each([
  ['Europe/London', '2030-07-01', '2030-06-30T23:00:00.000Z'],
  ['Pacific/Kiritimati', '2030-07-01', '2030-06-30T10:00:00.000Z'],
  // This day has no midnight.
  ['America/Santiago', '2030-09-08', '2030-09-08T04:00:00.000Z'],
  ['America/Los_Angeles', '9999-12-31', '9999-12-31T08:00:00.000Z'],
  ['Europe/London', '2030-07-01T09:00Z', '2030-07-01T09:00:00.000Z'],
])('in %s, %s is %s', (timeZone, text, time) => {
  expect(new Date(parseTimeIn(text, timeZone)).toISOString()).toBe(time)
})

test('an age needs its unit', () => {
  expect(['90m', '2 hours', '7d', '0s'].map(parseAge)).toEqual([5_400_000, 7_200_000, 604_800_000, 0])
  for (const text of ['7', '1M', '2 months', '1.5d', '-1d']) expect(() => parseAge(text)).toThrow('90m or 7d')
})

test('--version and --help', async () => {
  expect(await succeeds(['--version'])).toBe(`${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`)
  expect(await succeeds(['--help'])).toMatch(/trial-balance[\s\S]*Exit codes/)
  expect(await succeeds(['export', '--help'])).toContain('--outputs <file>')
  for (const [verb, note] of Object.entries(NOTES)) expect(await succeeds([verb, '--help'])).toContain(note)
})

const outputsOf = (prefix: string, host: string) => ({
  [`${prefix}ApiUrl`]: `https://${host}.example`,
  [`${prefix}TableName`]: host,
  [`${prefix}EventSource`]: 'earmark',
})
const SEVERAL = {
  Shop: { ApiUrl: 'https://shop.example', TableName: 'shop' },
  Earmark: outputsOf('Funds', 'prod'),
  'Earmark-dev': { ...outputsOf('Funds', 'funds'), ...outputsOf('MoreFunds', 'more') },
}

test('a deployment is chosen by its stack, or its stack and construct', () => {
  const outputs = saved('several.json', SEVERAL)
  const urls = ['Earmark', 'Earmark-dev/Funds', 'Earmark-dev/MoreFunds'].map(
    (stack) => findTarget({ outputs, stack }).apiUrl,
  )
  expect(urls).toEqual(['https://prod.example', 'https://funds.example', 'https://more.example'])
})

test("the only deployment needs no name, among other stacks and however the file's lines end", () => {
  const text = `\uFEFF${JSON.stringify({ Shop: SEVERAL.Shop, Earmark: SEVERAL.Earmark }, null, 2).replaceAll('\n', '\r\n')}`
  expect(findTarget({ outputs: saved('one.json', text) })).toMatchObject({
    apiUrl: 'https://prod.example',
    isLocal: false,
  })
})

test('a flag beats the environment', () => {
  vi.stubEnv('EARMARK_OUTPUTS', saved('several.json', SEVERAL))
  vi.stubEnv('EARMARK_STACK', 'Earmark')
  expect(findTarget({}).apiUrl).toBe('https://prod.example')
  expect(findTarget({ stack: 'Earmark-dev/Funds' }).apiUrl).toBe('https://funds.example')
  expect(findTarget({ url: 'localhost:1234/console/' })).toMatchObject({
    apiUrl: 'http://localhost:1234',
    isLocal: true,
  })
  vi.stubEnv('EARMARK_URL', 'http://127.0.0.1:1234')
  expect(() => findTarget({})).toThrow('Unset one')
})

test.each([
  [{ url: 'http://api.example' }, 'must start with https://'],
  [{ url: '4000' }, 'must start with https://'],
  [{ outputs: '' }, '--outputs is empty'],
  [{ stack: 'Earmark' }, '--stack needs --outputs'],
])('the target %j is refused', (flags, message) => expect(() => findTarget(flags)).toThrow(message))

test('a wrong stack, file or argument gets one line that says what to do', async () => {
  const several = ['--outputs', saved('several.json', SEVERAL)]
  await fails(
    ['audit', ...several],
    2,
    'Pass --stack with one of: Earmark/Funds, Earmark-dev/Funds, Earmark-dev/MoreFunds.',
  )
  await fails(['audit', ...several, '--stack', 'Earmark-dev'], 2, 'one of: Earmark-dev/Funds, Earmark-dev/MoreFunds.')
  await fails(['audit', ...several, '--stack', 'Shop'], 2, 'has no Earmark stack named Shop')
  await fails(['audit', ...several, '--stack', 'Earmark'], 2, 'has no FundsRegion')
  await fails(['audit', '--outputs', 'cdk.json'], 2, 'has no outputs of an Earmark stack. Write it with "cdk deploy')
  await fails(['audit', '--outputs', saved('torn.json', '{\n"Earm')], 2, /Can't read .*torn.json as JSON/)
  await fails(['audit', '--outputs', 'absent.json'], 2, 'cdk deploy --outputs-file')
  await fails(['trial-balance', ...several, '--through', '01/02/2027'], 2, 'Write YYYY-MM-DD.')
  await fails(['trial-balance', ...several], 2, '--through')
  await fails(['export', ...several, '--from', '2027-02-01', '--through', '2027-01-01'], 2, 'Swap them')
  await fails(['token', ...several, '--scope', 'root'], 2, 'is no scope')
  await fails(['audti'], 2, 'Did you mean audit?')
})
