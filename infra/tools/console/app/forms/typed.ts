import { parseAmount } from '../../../../../shared/client/index.js'
import { LIMITS } from '../../../../../shared/contract/limits.js'
import { parse } from '../../../../../shared/contract/parse.js'
import { id } from '../../../../../shared/contract/values.js'
import { isRefusal } from '../../../../../shared/wallets/refusal.js'
import type { Unit } from '../units.js'

/** What was typed into a form. Each reader gives a value or throws a reason for the person who typed it. */
export class Typed {
  readonly #data: FormData

  constructor(form: HTMLFormElement) {
    this.#data = new FormData(form)
  }

  text(name: string): string | undefined {
    return `${this.#data.get(name) ?? ''}`.trim() || undefined
  }

  id(name: string): string {
    const value = parse(id, this.text(name), `The ${name}`)
    if (isRefusal(value)) throw new RangeError(`${value.detail}.`)
    return value
  }

  amount(unit: Unit, { name = 'amount', mayBeZero = false } = {}): bigint {
    const amount = parseAmount(this.text(name) ?? '', unit)
    if (amount < (mayBeZero ? 0n : 1n)) {
      throw new RangeError(`The ${name} must be ${mayBeZero ? 'zero or more' : 'more than zero'}.`)
    }
    if (`${amount}`.length > LIMITS.amountDigits) {
      throw new RangeError(`The ${name} must have at most ${LIMITS.amountDigits} digits, with its decimal places.`)
    }
    return amount
  }
}
