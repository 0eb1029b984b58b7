import assert from 'node:assert/strict'
import { LOCAL_TABLE } from '../../infra/tools/local/create-table.js'
import { startRuntime } from '../../infra/tools/local/runtime.js'
import { apiEvent, CONFIG, command, creditOf, times } from './requests.js'
import { secondsOf, timeVerb } from './verb.js'

/** A local runtime whose wallet `w0` is written through the API, and copied to make the others. */
export async function startTable() {
  let engine
  let itemsRead = 0
  const call = async (operation, request) => {
    const reply = await engine.call(operation, request)
    itemsRead += reply.ScannedCount ?? reply.Responses?.[LOCAL_TABLE]?.length ?? Number(operation === 'GetItem')
    return reply
  }
  const wrap = (inner) => {
    engine = inner
    return { call }
  }
  const runtime = await startRuntime({ config: CONFIG, manual: true, wrap })
  const written = new Map()

  return {
    ...runtime,

    /** Writes a month's entries to `w0`, spread over its days. Months count from January 2030. */
    async writeMonth(month, count) {
      for (let n = 0; n < count; n++) {
        runtime.clock.set(Date.UTC(2030, month, 1 + Math.floor((28 * n) / count), 12))
        const debit = command('debit', 'w0', { amount: `${101 + n}`, key: `k${month}-${n}`, reference: `run-${n}` })
        const { body } = await runtime.cloud.api(
          apiEvent('POST', '/v1/batch', { commands: [n ? debit : creditOf('w0')] }),
        )
        assert.ok(!body.includes('"code"'), body)
      }
    },

    /** Gives other wallets the items of these kinds that `w0` has gained. */
    async spread(wallets, kinds = ['wallet', 'entry', 'key']) {
      const keyed = await Promise.all(
        kinds.map(async (kind) => {
          const FilterExpression = kind === 'key' ? 'begins_with(pk, :pk)' : 'pk = :pk'
          const ExpressionAttributeValues = { ':pk': { S: `${kind}#usd#w0${kind === 'key' ? '#' : ''}` } }
          const found = []
          let ExclusiveStartKey
          do {
            const page = await engine.call('Scan', {
              ...{ TableName: LOCAL_TABLE, FilterExpression, ExpressionAttributeValues, ExclusiveStartKey },
            })
            found.push(...page.Items)
            ExclusiveStartKey = page.LastEvaluatedKey
          } while (ExclusiveStartKey)
          return found
        }),
      )
      const fresh = keyed.flat().filter(({ pk, sk, commit }) => written.get(pk.S + sk.S) !== commit.S)
      for (const { pk, sk, commit } of fresh) written.set(pk.S + sk.S, commit.S)
      for (const id of times(wallets, (n) => `w${n}`).slice(1)) {
        const items = fresh.map(({ refShard: _, refAt: __, ...item }) => ({
          ...item,
          pk: { S: item.pk.S.replace('w0', id) },
        }))
        await engine.apply(items.map((item) => ({ table: LOCAL_TABLE, item })))
      }
    },

    /** The verb's CPU time and the emulator's are given apart. */
    async run(words, options?) {
      const [ownCpu, readBefore] = [process.cpuUsage(), itemsRead]
      const { ms, cpu, mb } = await timeVerb(runtime.url, words, options)
      return {
        Seconds: ms / 1000,
        'CPU, verb': cpu,
        'CPU, emulator': secondsOf(process.cpuUsage(ownCpu)),
        'Peak MB': mb,
        'Items read': itemsRead - readBefore,
      }
    },
  }
}
