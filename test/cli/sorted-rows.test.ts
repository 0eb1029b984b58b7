import { mkdtempSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { withSorters } from '../../infra/tools/cli/sorted-rows.js'
import { take } from '../../shared/store/dynamo/table.js'
import { folder } from './run.js'

const id = fc.string({ unit: fc.constantFrom(...'+-0aZ~'), minLength: 1, maxLength: 2 })
const compare = (a: string, b: string) => Number(a > b) - Number(a < b)

test('rows come by each part of their key, with any text and any repeats, from memory and from disk alike', async () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\ud800'))
  const rows = fc.array(fc.tuple(id, id, text), { size: 'medium' })
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(0, 200, 1e6), (all, mostInMemory) =>
      withSorters(async (newSorter) => {
        const [sorter, other] = [newSorter(), newSorter()]
        for (const row of all) sorter.add(row.slice(0, 2), row)
        other.add(['a'], 'apart')
        const sorted = all.toSorted((a, b) => compare(a[0], b[0]) || compare(a[1], b[1]))
        const read = [await take(sorter.rows()), await take(sorter.rows()), await take(other.rows())]
        expect(read).toEqual([sorted, sorted, ['apart']])
      }, mostInMemory),
    ),
    { numRuns: 30 },
  )
})

test('what goes to disk is private, and is gone afterwards even if the work fails halfway through it', async () => {
  const temporary = mkdtempSync(join(folder, 'spill-'))
  vi.stubEnv('TMPDIR', temporary)
  const failing = withSorters(async (newSorter) => {
    const sorter = newSorter()
    for (const key of ['b', 'a']) sorter.add([key], key)
    expect((await sorter.rows()[Symbol.asyncIterator]().next()).value).toBe('a')
    expect(readdirSync(temporary).map((name) => statSync(join(temporary, name)).mode & 0o777)).toEqual([0o700])
    throw new Error('Stopped')
  }, 0)
  await expect(failing).rejects.toThrow('Stopped')
  expect(readdirSync(temporary)).toEqual([])
})

test('a few rows need no temporary folder, and more name the one that they cannot write to', async () => {
  vi.stubEnv('TMPDIR', join(folder, 'absent'))
  const oneRow = (newSorter) => {
    const sorter = newSorter()
    sorter.add(['a'], 1)
    return take(sorter.rows())
  }
  expect(await withSorters(oneRow)).toEqual([1])
  await expect(withSorters(oneRow, 0)).rejects.toThrow(/absent can't be written \(ENOENT\). Set TMPDIR/)
})
