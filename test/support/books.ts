import { expect } from 'vitest'
import type { WalletCalls } from './caller.js'
import type { Json } from './http.js'

const sum = (rows: Json[], field: string): bigint => rows.reduce((total, row) => total + BigInt(row[field]), 0n)

const net = (legs: Json[]): bigint =>
  legs.reduce((total, { side, amount }) => total + (side === 'credit' ? 1n : -1n) * BigInt(amount), 0n)

/** Adds up a wallet's history from the outside and compares it with the wallet. Every lapse must be recorded. */
export async function expectBooksToBalance(calls: WalletCalls): Promise<void> {
  const entries = await calls.entries()
  for (const counter of ['seq', 'holdSeq', 'journalSeq']) {
    const numbers = entries.flatMap((entry) => entry[counter] ?? [])
    expect(numbers, counter).toEqual(numbers.map((_, index) => index + 1))
  }
  const moments = entries.map((entry) => entry.at)
  expect(moments).toEqual(moments.toSorted())
  expect(entries.filter(({ legs = [] }) => net(legs) !== 0n)).toEqual([])

  const legs = entries.flatMap((entry) => entry.legs ?? [])
  const holds = new Map(entries.flatMap(({ hold }) => (hold ? [[hold.ref, hold]] : [])))
  expect(await calls.read()).toMatchObject({
    version: entries.length,
    balance: `${net(legs.filter(({ account }) => account === `wallet:${calls.id}`))}`,
    owed: `${-net(legs.filter(({ account }) => account === 'receivable'))}`,
    held: `${sum([...holds.values()], 'remaining')}`,
  })
}
