import { type Books, walletName } from './books.js'

const entriesIn = (books: Books, ledger: string, id: string) => books.entries.get(walletName(ledger, id)) ?? []

/** Summed from the legs of the wallet's whole history, with no use of the totals that entries carry. */
export function statementOf(books: Books, { ledger, id, version }, { from, through }) {
  const booked = entriesIn(books, ledger, id).filter(({ seq, legs }) => seq <= version && legs)
  const totals = (entries) => {
    const legs = entries.flatMap((entry) => entry.legs)
    const sum = (name: string, adds: string) =>
      legs
        .filter(({ account }) => account === name)
        .reduce((total, { side, amount }) => total + (side === adds ? 1 : -1) * Number(amount), 0)
    return { balance: `${sum(`wallet:${id}`, 'credit')}`, owed: `${sum('receivable', 'debit')}` }
  }
  return {
    opening: totals(booked.filter(({ bookedOn }) => bookedOn < from)),
    closing: totals(booked.filter(({ bookedOn }) => bookedOn <= through)),
    data: booked.filter(({ bookedOn }) => bookedOn >= from && bookedOn <= through),
  }
}

export const entriesOfHold = (books: Books, ledger: string, id: string, ref: string) =>
  entriesIn(books, ledger, id).filter(({ hold }) => hold?.ref === ref)

export const entriesWith = (books: Books, ledger: string, reference: string) =>
  [...books.entries.values()].flat().filter((entry) => entry.reference === reference && entry.wallet.ledger === ledger)
