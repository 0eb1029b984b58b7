import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatAmount, parseAmount } from '../../shared/client/index.js'

test.each([
  [67600n, 2, '676.00'],
  [5n, 2, '0.05'],
  [-5n, 2, '-0.05'],
  [0n, 2, '0.00'],
  [1234n, 3, '1.234'],
  [1234n, 0, '1234'],
  [10n ** 30n + 1n, 18, '1000000000000.000000000000000001'],
])('%s with %i places is %s', (amount, exponent, text) => {
  expect(formatAmount(amount, { exponent })).toBe(text)
})

test('parsing undoes formatting, for any amount and exponent', () => {
  const amounts = fc.oneof(fc.bigInt(-(10n ** 38n), 10n ** 38n), fc.bigInt(-2_000_000n, 2_000_000n))
  const undoes = (amount: bigint, places: number) => parseAmount(formatAmount(amount, places), places) === amount
  fc.assert(fc.property(amounts, fc.oneof(fc.nat(30), fc.nat(4)), undoes), { seed: 1, numRuns: 2000 })
})

test.each([
  ['30', 2, 3000n],
  [' 30.5\n', 2, 3050n],
  ['.5', 2, 50n],
  ['30.', 2, 3000n],
  ['+030', 2, 3000n],
  ['−1.50', 2, -150n],
  ['30,50', 2, 3050n],
  ['0,125', 3, 125n],
  ['1,234.56', 2, 123456n],
  ['1.234,56', 2, 123456n],
  ['1\u202f234,56', 2, 123456n],
  ["1'234.56", 2, 123456n],
  ['1 234', 0, 1234n],
  ['-30,000', 0, -30000n],
  ['1,234,567', 2, 123456700n],
  ['1.234.567', 0, 1234567n],
])('%j with %i places is read as %s', (text, places, amount) => {
  expect(parseAmount(text, places)).toBe(amount)
})

test.each([
  ['1,234', 2, 'decimal comma or a thousands comma. For thousands, write 1234.'],
  ['1,234', 3, 'For thousands, write 1234, and for decimals 1.234.'],
  ['1.000', 2, 'more than 2 decimal places'],
  ['0.001', 2, 'more than 2 decimal places'],
  ['1.5', 0, 'whole number'],
  ...['', '.', '-', '1e3', '0x10', '$30', '1,23,456', '1.234.56', '3 0', '--1'].map((text) => [
    text,
    2,
    'not an amount',
  ]),
  ['1', undefined, 'exponent'],
])('%j with %s places is refused: %s', (text, places, complaint) => {
  expect(() => parseAmount(text, places)).toThrow(complaint)
})
