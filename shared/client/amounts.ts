/** Decimal places, or a ledger that has them. */
export type Scale = number | { readonly exponent: number }

function placesOf(scale: Scale): number {
  const places = typeof scale === 'number' ? scale : scale?.exponent
  if (!Number.isInteger(places) || places < 0) throw new RangeError('The exponent must be a whole number, 0 or more.')
  return places
}

/** Minor units as a plain decimal: `67600n` with 2 places is `"676.00"`. `Intl.NumberFormat` takes that exactly. */
export function formatAmount(amount: bigint, scale: Scale): string {
  const places = placesOf(scale)
  const minor = BigInt(amount)
  const digits = `${minor < 0n ? -minor : minor}`.padStart(places + 1, '0')
  const point = digits.length - places
  return `${minor < 0n ? '-' : ''}${digits.slice(0, point)}${places > 0 ? '.' : ''}${digits.slice(point)}`
}

/** The sign, the whole part with any one mark between its thousands, and the decimal mark with its fraction. */
const DECIMAL = /^([-−+]?)(\d*|[1-9]\d{0,2}([\s,.'’])\d{3}(?:\3\d{3})*)(?:([.,])(\d*))?$/

/**
 * The exact inverse of `formatAmount`, for what a person typed: `"676"`, `"1,676.50"` and `"676,5"` all do.
 * It never rounds or guesses: it throws a `RangeError` whose message can be shown to that person.
 */
export function parseAmount(text: string, scale: Scale): bigint {
  const places = placesOf(scale)
  const fault = (complaint: string) => new RangeError(`${JSON.stringify(text)} ${complaint}.`)
  const [, sign, whole = '', grouping, mark, fraction = ''] = DECIMAL.exec(text.trim()) ?? []
  if (whole + fraction === '' || (mark !== undefined && mark === grouping)) {
    throw fault(`is not an amount. Write one such as ${formatAmount(30n * 10n ** BigInt(places), places)}`)
  }
  if (mark === ',' && !grouping && fraction.length === 3 && /^[1-9]\d{0,2}$/.test(whole)) {
    const thousands = sign + whole + fraction
    // Where nothing has decimals, nobody types a decimal comma.
    if (places === 0) return parseAmount(thousands, places)
    const decimals = places >= 3 ? `, and for decimals ${sign}${whole}.${fraction}` : ''
    throw fault(`could have a decimal comma or a thousands comma. For thousands, write ${thousands}${decimals}`)
  }
  if (fraction.length > places) {
    throw fault(places === 0 ? 'must be a whole number' : `has more than ${places} decimal places`)
  }
  const minor = BigInt(whole.replace(/\D/g, '') + fraction.padEnd(places, '0'))
  return sign === '' || sign === '+' ? minor : -minor
}
