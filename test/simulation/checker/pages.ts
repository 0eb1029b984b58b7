import { holdName, walletName } from '../model/books.js'
import { entriesOfHold, entriesWith, statementOf } from '../model/lists.js'
import { type Call, type History, same } from './history.js'
import { isTrueOrder } from './reads.js'

/** What the earlier pages of a list have shown. */
export interface Sofar {
  readonly rows: object[]
  /** The statements that they agree with, one for each version of the wallet. */
  readonly statements?: { opening; closing; data }[]
}

/** A page of a list that is known in full. Only the last may be short. */
const isPageOf = (all, { rows }: Sofar, { limit = 100 }, { data, next }) =>
  same(all.slice(rows.length, rows.length + limit), data) && Boolean(next) === all.length > rows.length + limit

const isSorted = (rows, mayFollow) => rows.every((row, at) => rows.slice(0, at).every((each) => mayFollow(row, each)))

/** Each says whether a page is true. A statement's gives what the next page must agree with. */
const LISTS = {
  statement(history: History, call: Call, { ledger, wallet, query }, body, sofar: Sofar) {
    const current = () =>
      history
        .moments(call, [walletName(ledger, wallet)])
        .map((moment) => statementOf(history.books, moment.wallet(ledger, wallet), query))
    const statements = (sofar.statements ?? current()).filter(
      ({ opening, closing, data }) =>
        same(opening, body.opening) && same(closing, body.closing) && isPageOf(data, sofar, query, body),
    )
    return statements.length > 0 && { statements }
  },

  /** Each page reads the hold anew, so a later one may have entries that came after the first. */
  holdEntries(history: History, call: Call, { ledger, wallet, ref, query }, body, sofar: Sofar) {
    const name = holdName(ledger, wallet, ref)
    const holds = history.moments(call, [name]).map((moment) => moment.get(name))
    if (body.code) return body.code === 'HOLD_NOT_FOUND' && sofar.rows.length === 0 && holds.includes(undefined)
    const all = entriesOfHold(history.books, ledger, wallet, ref)
    // A page that follows a `next` has at least the entry that it promised.
    const least = sofar.rows.length + 1
    return holds.some((hold) => hold?.version >= least && isPageOf(all.slice(0, hold.version), sofar, query, body))
  },

  // The index may lag, so these two may lack any row until the run has settled.

  entriesWith({ books }: History, _call: Call, { ledger, query }, { data }, { rows }: Sofar) {
    const all = entriesWith(books, ledger, query.reference)
    const mayFollow = (row, earlier) =>
      row.at >= earlier.at && (row.wallet.id !== earlier.wallet.id || row.seq > earlier.seq)
    return data.every((row) => all.some((entry) => same(entry, row))) && isSorted([...rows, ...data], mayFollow)
  },

  ordersWith(history: History, call: Call, { query }, { data }, { rows }: Sofar) {
    const mayFollow = (row, earlier) => row.createdAt <= earlier.createdAt && row.id !== earlier.id
    return data.every((order) => isTrueOrder(history, call, query, order)) && isSorted([...rows, ...data], mayFollow)
  },
}

export const isList = ({ read }): boolean => read in LISTS

/** Gives what the next page must agree with. */
export function checkPage(history: History, call: Call, read, { status, body }, sofar: Sofar = { rows: [] }): Sofar {
  if (status === 503) return sofar
  const isAnswer = status === 200 || (status === 404 && read.ref)
  const verdict = isAnswer && LISTS[read.read](history, call, read, body, sofar)
  if (!verdict || body.data?.length > read.query.limit) {
    const evidence = { read, 'rows before': sofar.rows.length, body }
    const names = [walletName(read.ledger, read.wallet)]
    throw history.violation(call, 'gave a page that was true at no moment of its list', evidence, names)
  }
  history.weather.count(`pages of ${read.read}`)
  return { rows: [...sofar.rows, ...(body.data ?? [])], statements: verdict.statements }
}
