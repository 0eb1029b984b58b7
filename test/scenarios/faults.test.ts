import { describe, expect, onTestFinished, vi } from 'vitest'
import { failure } from '../../infra/tools/local/engine.js'
import { FUNCTIONS } from '../../shared/contract/functions.js'
import { invalid, ok, once, outcome, refused } from '../support/index.js'
import { Tap } from '../support/tap.js'

const tap = new Tap()
const serverError = () => failure('InternalServerError', 'Internal server error', {}, 500)

/** Gives a function that uses up the time of every invocation under way, without the wait. */
function deadlines(): () => void {
  const real = performance.now.bind(performance)
  let skipped = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => real() + skipped)
  onTestFinished(() => clock.mockRestore())
  return () => {
    skipped += FUNCTIONS.api.timeoutSeconds * 1000
  }
}

describe('when the table fails', () => {
  for (const landed of [true, false]) {
    once(
      `an unknown outcome is 503, and sending again applies it once (it had ${landed ? '' : 'not '}landed)`,
      async (earmark) => {
        await earmark.funded('1', 'first')
        const runOut = deadlines()
        tap.onWrite = async (_, store) => {
          if (landed) await store()
          runOut()
          throw serverError()
        }
        const ada = earmark.wallet()
        const reply = await ada.credit('5', {}, 'k')
        await refused(reply, '503 TRY_AGAIN')
        expect(reply.headers['retry-after']).toMatch(/^[1-9]\d*$/)

        tap.onWrite = undefined
        const again = await ada.credit('5', {}, 'k')
        expect([again.body.wallet.balance, 'idempotent-replayed' in again.headers]).toEqual(['5', landed])
      },
      { wrap: tap.wrap },
    )
  }

  once(
    "a lost reply doesn't make a success look like a repeat",
    async (earmark) => {
      const ada = await earmark.funded('5')
      const loseOne = () => {
        tap.onWrite = async (_, store) => {
          tap.onWrite = undefined
          await store()
          throw serverError()
        }
      }
      loseOne()
      expect((await ok(ada.hold('h', '5'), 201)).entry.seq).toBe(2)
      loseOne()
      await ok(earmark.order().place(), 201)
    },
    { wrap: tap.wrap },
  )

  once(
    "in a batch, that wallet's other commands are 503 and other wallets' are not",
    async (earmark) => {
      const runOut = deadlines()
      tap.onWrite = async (request, store) => {
        if (!JSON.stringify(request).includes('stuck')) return store()
        if (tap.commits.length > 0) runOut()
        throw serverError()
      }
      const commands = ['stuck', 'ada', 'stuck'].map((id, key) =>
        earmark.wallet(id).command('credit', { key: `${key}`, amount: '1' }),
      )
      expect((await ok(earmark.batch(commands))).results.map(outcome)).toEqual([
        '503 TRY_AGAIN',
        '200',
        '503 TRY_AGAIN',
      ])

      tap.onWrite = undefined
      await earmark.runAll(commands)
      expect([(await earmark.wallet('stuck').read()).balance, (await earmark.wallet().read()).balance]).toEqual([
        '2',
        '1',
      ])
    },
    { wrap: tap.wrap },
  )
})

describe('logs', () => {
  once(
    "carry the reply's request id and a failure's cause, but no token, key or note",
    async (earmark) => {
      let printed = ''
      for (const stream of [process.stdout, process.stderr]) {
        const write = vi.spyOn(stream, 'write').mockImplementation((text) => {
          printed += text
          return true
        })
        onTestFinished(() => write.mockRestore())
      }
      const ada = earmark.wallet()
      const notes = { reason: 'private', metadata: { private: 'private' } }
      const credited = await ada.credit('5', notes, 'private')
      await invalid(earmark.put(ada.holdPath('h'), '{"reason": private}'), 'body')
      tap.onWrite = () => Promise.reject(failure('AccessDeniedException', 'role/api may not write'))
      const failed = await ada.debit('1', notes)
      expect(JSON.stringify(await refused(failed, '500 INTERNAL_ERROR'))).not.toContain('role/api')

      const lines = printed
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
      const of = ({ headers }: typeof failed) => lines.filter(({ requestId }) => requestId === headers['request-id'])
      expect(of(credited)).toMatchObject([{ level: 'INFO', actor: 'tester', status: 200, path: `${ada.path}/credit` }])
      expect(of(failed)).toMatchObject([
        { level: 'ERROR', error: { message: 'role/api may not write' } },
        { status: 500, code: 'INTERNAL_ERROR' },
      ])
      expect(printed).not.toMatch(/private|Bearer|eyJ/)
    },
    { logs: true, wrap: tap.wrap },
  )
})
