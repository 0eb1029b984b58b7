import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, writeFileSync } from 'node:fs'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { distPath } from '../../infra/dist.js'

const REPORT_CPU =
  'data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(4,JSON.stringify(process.cpuUsage())))'

const PRELOADS = ['--import', join(import.meta.dirname, 'peak-memory.mjs'), '--import', REPORT_CPU]

export const secondsOf = ({ user, system }) => (user + system) / 1e6

/** Runs a built command line, as users do. Gives its time, its CPU seconds and its peak memory. */
export async function timeVerb(url, words, { program = distPath('cli/main.js'), output = devNull } = {}) {
  const [start, file] = [performance.now(), openSync(output, 'w')]
  const child = spawn(process.execPath, [...PRELOADS, program, ...words, '--url', url], {
    stdio: ['ignore', file, 'pipe', 'pipe', 'pipe'],
  })
  closeSync(file)
  const [[code], said, peak, cpu] = await Promise.all([once(child, 'exit'), ...child.stdio.slice(2).map(text)])
  assert.ok(code === 0 && !said.includes('afresh'), said)
  return { ms: performance.now() - start, cpu: secondsOf(JSON.parse(cpu)), mb: Number(peak) }
}

/** The verbs that follow the reports at month end, by name, with their files in `folder`. They must run in order. */
export function monthEndVerbs(folder, from, through) {
  const [accounts, payments] = ['accounts.json', 'payments.csv'].map((name) => join(folder, name))
  writeFileSync(accounts, JSON.stringify({ cash: '090', wallets: '800', settlement: '200' }))
  const period = ['--ledger', 'usd', '--from', from, '--through', through]
  const days = `booked_on BETWEEN '${from}' AND '${through}'`
  const paid = `SELECT reference, -amount_minor * 0.01 AS amount FROM legs WHERE account = 'settlement' AND ${days}`
  return {
    journal: [['journal', ...period, '--accounts', accounts, '--format', 'xero']],
    'sql, a sum by wallet': [['sql', `SELECT wallet, sum(amount_minor) FROM entries WHERE ${days} GROUP BY wallet`]],
    'sql, of holds': [['sql', 'SELECT status, sum(remaining_minor) FROM holds GROUP BY status']],
    'sql, every payment as CSV': [['sql', paid, '--format', 'csv'], { output: payments }],
    'reconcile, of those': [['reconcile', payments, ...period, '--account', 'settlement']],
  }
}
