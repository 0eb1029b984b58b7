import { checkItem, contentOf } from '../../../../shared/audit/item-checks.js'
import { subjectOf } from '../../../../shared/audit/report.js'
import { scan } from '../../../../shared/audit/scan.js'
import type { Table } from '../../../../shared/store/dynamo/table.js'
import { walletKey } from '../../../../shared/store/format/keys.js'
import type { WalletId } from '../../../../shared/wallets/wallet.js'
import { checkDays } from '../days.js'
import { CliError, EXIT } from '../errors.js'
import { type OpenTable, openTable } from '../open-table.js'
import { findTarget, type TargetFlags } from '../target.js'
import { counted, warn, withProgress } from '../terminal.js'
import { Batch } from './batch.js'
import { catchUp } from './catch-up.js'
import { type Contents, type CopiedLedger, LAYOUT, noContents } from './contents.js'
import { Copy } from './copy.js'
import { Database } from './database.js'
import { Diverged, EntryReader, SEGMENTS } from './entry-reader.js'
import { copyByScan } from './first-run.js'
import { damaged, Folder } from './folder.js'
import { Ledgers } from './ledgers.js'
import { orderRow } from './rows.js'
import { STORED, STORED_TABLES } from './schema.js'

export interface BooksFlags extends TargetFlags {
  table?: string
  books?: string
  ledger?: string
  from?: string
  through?: string
  json?: boolean
}

/** A copy that is up to date. Its database has the stored tables, each as `stored_NAME`. */
export interface Books {
  readonly database: Database
  /** Those that were asked for and have entries, in order of name. */
  readonly ledgers: readonly CopiedLedger[]
}

interface Needs {
  /** Only this wallet is copied, with no scan. */
  readonly wallet?: WalletId
  readonly mayTakeMachine?: boolean
  /** A temporary copy has entries' JSON only if this is set. */
  readonly json?: boolean
  /** Runs before the table is read, so that a mistake costs no wait. */
  prepare?(database: Database): Promise<{ needsOrders: boolean }>
}

type Progress = (status: string) => void

/** An empty name, as an unset shell variable gives, must not pass for no name. */
export function folderName({ books }: Pick<BooksFlags, 'books'>): string | undefined {
  if (books === '') throw new CliError('--books is empty. Give it a value.', EXIT.usage)
  return books ?? (process.env.EARMARK_BOOKS || undefined)
}

export const claimFolder = (name: string): Promise<Folder> =>
  withProgress((update) => Folder.claim(name, () => update(`Waiting for another run to finish with ${name}`)))

export async function defineStored(copy: Copy): Promise<void> {
  const views = STORED_TABLES.map((table) => `CREATE OR REPLACE VIEW stored_${table} AS FROM ${copy.source(table)}`)
  await copy.database.run(views.join(';'))
}

/** Brings the copy up to date, or makes a temporary one, and gives it to `work`. */
export async function withBooks<T>(flags: BooksFlags, work: (books: Books) => Promise<T>, needs: Needs = {}) {
  checkDays(flags)
  const name = needs.wallet ? undefined : folderName(flags)
  const target = findTarget(flags)
  const folder = name === undefined ? undefined : await claimFolder(name)
  let database: Database | undefined
  try {
    database = await Database.open({ folder: folder?.path, mayTakeMachine: needs.mayTakeMachine })
    const path = folder?.path ?? database.newPath()
    const needsOrders = (await needs.prepare?.(database))?.needsOrders
    const opened = await openTable(target, flags.table)
    const hasJson = Boolean(folder || needs.json)
    const update = { ...opened, hasJson, database, path, ledger: flags.ledger, wallet: needs.wallet, needsOrders }
    const { copy, ledgers } = await (folder ? updateKept(folder, update) : updated(noContents(), update))
    await defineStored(copy)
    const wanted = ledgers.filter(({ ledger }) => ledger === (flags.ledger ?? ledger))
    return await work({ database, ledgers: wanted })
  } catch (error) {
    // A disk can spoil a file and leave its times alone, and then DuckDB is the first to know.
    const { message = '' } = error instanceof CliError ? {} : (error as Error)
    if (folder && /^Invalid.*\.parquet|TProtocolException|ZSTD/.test(message)) throw damaged(folder.name, message)
    throw error
  } finally {
    database?.close()
    await folder?.release()
  }
}

export interface Update extends OpenTable {
  readonly database: Database
  readonly path: string
  readonly hasJson: boolean
  readonly ledger?: string
  readonly wallet?: WalletId
  readonly needsOrders?: boolean
}

async function updateKept(folder: Folder, update: Update) {
  const { source } = update
  const kept = await folder.read()
  await folder.removeUnlisted(kept)
  const afresh = async (cause: string) => {
    await warn([`The copy in ${folder.name} ${cause}, so it is being made afresh.`])
    return updated(noContents(), update)
  }
  const attempt = () => {
    if (kept.layout !== LAYOUT) return afresh('is from another release')
    if (kept.files.length > 0 && kept.source !== source) return afresh(`is of another table, ${kept.source}`)
    return updated(kept, update).catch((error) => {
      if (error instanceof Diverged) return afresh('has entries that the table no longer has')
      throw error
    })
  }
  const { copy, ledgers } = await attempt().catch(async (error) => {
    await folder.removeUnlisted(kept)
    throw error
  })
  await folder.commit({ layout: LAYOUT, source, ledgers, files: copy.files })
  return { copy, ledgers }
}

/** Adds what the table has and `contents` lacks. */
export function updated(contents: Contents, update: Update): Promise<{ copy: Copy; ledgers: CopiedLedger[] }> {
  const { table } = update.repository
  const copy = new Copy(update.database, update.path, contents.files)
  const ledgers = new Ledgers(update.ledger, contents.ledgers, update.now)

  return withProgress(async (onProgress) => {
    const reader = new EntryReader(table, copy, onProgress, update.hasJson)
    for (const { ledger, unit } of contents.ledgers) reader.units.set(ledger, unit)
    try {
      if (update.wallet) await copyWallet(reader, update.wallet)
      else if (contents.ledgers.some(({ ledger }) => ledgers.isWanted(ledger))) await catchUp(reader, ledgers)
      else await copyByScan(reader, ledgers)
      await copy.finish()
      if (update.needsOrders) await copyOrders(table, copy, onProgress)
    } finally {
      await copy.abandon()
    }
    // A mistyped ledger must not pass for an empty one.
    if (update.ledger !== undefined && !reader.units.has(update.ledger)) {
      const others = [...ledgers.met].sort().join(', ') || 'none'
      throw new CliError(`The ledger "${update.ledger}" has no entries. Those that have are: ${others}.`, EXIT.usage)
    }
    return { copy, ledgers: ledgers.after(reader.units) }
  })
}

async function copyWallet(reader: EntryReader, id: WalletId): Promise<void> {
  const found = await reader.inspector.expect<'wallet'>(walletKey(id))
  if (!found) throw new CliError(`${subjectOf(id)} has no entries. Check both names: case matters.`, EXIT.usage)
  reader.units.set(id.ledger, found.unit ?? '')
  await reader.read([{ ...id, first: 1, last: contentOf(found).wallet.version }])
}

/** Nothing lists the orders that have changed, so they are all read again. */
async function copyOrders(table: Table, copy: Copy, onProgress: Progress): Promise<void> {
  const orders = new Batch(copy.database, STORED.orders)
  for await (const page of scan(table, ['order'], SEGMENTS)) {
    for (const item of page) orders.add(orderRow(contentOf(checkItem<'order'>(item)).order))
    onProgress(`Read ${counted(orders.count, 'order')}`)
  }
  await copy.replace('orders', `FROM ${orders.source()}`)
}
