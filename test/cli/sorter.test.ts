import { mkdtempSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { Sorter } from '../../infra/tools/cli/sorter.js'
import { folder } from './run.js'

const id = fc.string({ unit: fc.constantFrom(...'+-0aZ~'), minLength: 1, maxLength: 3 })
const compare = (a: string, b: string) => Number(a > b) - Number(a < b)

test('it sorts by each part of the key, and keeps any text, however often it spills and merges', () => {
  const rows = fc.uniqueArray(fc.tuple(id, id, fc.string({ unit: 'binary' })), {
    selector: ([first, second]) => `${first} ${second}`,
    size: 'medium',
  })
  const limits = fc.record({ length: fc.integer({ min: 1, max: 400 }), runs: fc.integer({ min: 2, max: 4 }) })
  fc.assert(
    fc.property(rows, limits, id, (all, limit, first) => {
      const sorter = new Sorter(limit)
      for (const row of all) sorter.add(row.slice(0, 2), row)
      const sorted = all.toSorted((a, b) => compare(a[0], b[0]) || compare(a[1], b[1]))
      expect([...sorter.rows()]).toEqual(sorted)
      expect([...sorter.rows(first)]).toEqual(sorted.filter((row) => row[0] === first))
      sorter.clear()
      expect([...sorter.rows()]).toEqual([])
    }),
    { numRuns: 40 },
  )
})

test('what it has spilled is under no name, so no ending of the process can leave it behind', () => {
  const temporary = mkdtempSync(join(folder, 'spill-'))
  vi.stubEnv('TMPDIR', temporary)
  const sorter = new Sorter({ length: 1, runs: 8 })
  // Longer than one read, which then ends inside a character.
  const rows = ['€'.repeat(50_000), 'a\r\n\t"b"']
  for (const [at, row] of rows.entries()) sorter.add([`${at}`], row)
  expect([readdirSync(temporary), [...sorter.rows()]]).toEqual([[], rows])
  sorter.clear()
})

test('it names a temporary folder that it cannot write to', () => {
  vi.stubEnv('TMPDIR', join(folder, 'absent'))
  expect(() => new Sorter({ length: 1, runs: 2 }).add(['a'], 1)).toThrow(
    /absent can't be written \(ENOENT\). Set TMPDIR/,
  )
})
