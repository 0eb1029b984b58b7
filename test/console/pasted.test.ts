import { expect, test } from 'vitest'
import { unwrapped, whyNoId } from '../../infra/tools/console/app/forms/pasted.js'

test.each([
  [' "pay_1",\n', 'pay_1'],
  ['\u202a‘pay_1’\u00a0', 'pay_1'],
  ['`-a.b=`', '-a.b='],
  ['"a b"', 'a b'],
  [' "" ', ''],
])('%j is taken as %j', (pasted, text) => {
  expect(unwrapped(pasted)).toBe(text)
})

test.each([
  ['', 'is empty'],
  ['a b', 'has a space'],
  ['a\u200bb', 'has an invisible character'],
  ['usd/ada', 'has “/”'],
  ['a'.repeat(129), 'has 129 characters'],
  ['.a', 'starts with a dot'],
])('%j is no id, since it %s', (text, why) => {
  expect(whyNoId(text)).toContain(why)
})
