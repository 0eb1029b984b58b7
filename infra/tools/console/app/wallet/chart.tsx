import { useEffect, useMemo, useRef } from 'preact/hooks'
import uPlot from 'uplot'
import { type Entry, formatAmount } from '../../../../../shared/client/index.js'
import { Loaded } from '../loading/loaded.js'
import { useLoad } from '../loading/use-load.js'
import { show, type Unit } from '../units.js'
import { sampler } from './sample.js'
import type { Subject } from './subject.js'

const HEIGHT = 220
const LINES = [
  { name: 'balance', label: 'Balance', width: 3.5 },
  { name: 'held', label: 'Held', width: 2, dash: [6, 4] },
  { name: 'available', label: 'Available', width: 2 },
] as const

const count = (value: number) => value.toLocaleString('en-US')

function tick(value: number): string {
  const size = Math.abs(value)
  const notation = size >= 1e15 || (size > 0 && size < 1e-3) ? 'scientific' : size >= 1e5 ? 'compact' : 'standard'
  return value.toLocaleString('en-US', { notation, maximumSignificantDigits: 4 })
}

const isWhole = (entries: readonly Entry[]) => entries.length === entries.at(-1)?.seq

function draw(box: HTMLElement, entries: readonly Entry[], unit: Unit): uPlot {
  // Read at each redraw, so that the canvas follows dark mode.
  const color = (name: string) => () => getComputedStyle(box).getPropertyValue(`--${name}`)
  const axis = { stroke: color('muted'), grid: { stroke: color('line'), width: 1 }, ticks: { show: false }, gap: 8 }
  // The legend gives exact figures from the entry under the cursor, or else from the last.
  const entryAt = (index: number | null) => entries.at(index ?? -1) as Entry
  const lastSeq = entryAt(null).seq
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: [1, Math.max(2, lastSeq)] },
      y: { range: (_plot, least, most) => uPlot.rangeNum(Math.min(0, least), Math.max(0, most), 0.1, true) },
    },
    axes: [
      { ...axis, size: 30, values: (_plot, seqs) => seqs.map((seq) => (Number.isInteger(seq) ? tick(seq) : '')) },
      { ...axis, size: 60, values: (_plot, values) => values.map(tick) },
    ],
    series: [
      { label: 'Entry', value: (_plot, _seq, _series, index) => count(entryAt(index).seq) },
      ...LINES.map(
        ({ name, ...line }): uPlot.Series => ({
          ...line,
          dash: 'dash' in line ? [...line.dash] : undefined,
          stroke: color(name),
          // Between two neighbouring entries nothing changes. Between two samples, anything may have.
          paths: isWhole(entries) ? uPlot.paths.stepped?.({ align: 1 }) : undefined,
          points: { show: entries.length <= 20, fill: color(name) },
          value: (_plot, _value, _series, index) => show(entryAt(index).wallet[name], unit),
        }),
      ),
    ],
  }
  const columns = LINES.map(({ name }) => entries.map(({ wallet }) => Number(formatAmount(wallet[name], unit))))
  return new uPlot(options, [entries.map(({ seq }) => seq), ...columns], box)
}

function Plot({ entries, unit }: { entries: readonly Entry[]; unit: Unit }) {
  const ref = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const box = ref.current as HTMLDivElement
    const plot = draw(box, entries, unit)
    const sizes = new ResizeObserver(() => plot.setSize({ width: box.clientWidth, height: HEIGHT }))
    sizes.observe(box)
    const scheme = matchMedia('(prefers-color-scheme: dark)')
    scheme.onchange = () => plot.redraw(false)
    return () => {
      scheme.onchange = null
      sizes.disconnect()
      plot.destroy()
    }
  }, [entries, unit])

  const total = count(entries.at(-1)?.seq ?? 0)
  return (
    <figure class="chart">
      <div ref={ref} />
      <figcaption>
        {isWhole(entries)
          ? `In ${unit.unit}, after each entry.`
          : `In ${unit.unit}, at ${entries.length} of ${total} entries. A peak between two of them doesn’t show.`}
      </figcaption>
    </figure>
  )
}

export function Chart({ api, wallet, ledger }: Subject) {
  const sample = useMemo(() => sampler(api), [api])
  const load = useLoad(['chart', wallet], (options) => sample(wallet.version, options), { isFixed: true })
  return (
    <section class="card" aria-label="Over time">
      <h2>Over time</h2>
      <Loaded load={load}>
        {(entries) =>
          entries.length > 0 ? <Plot entries={entries} unit={ledger} /> : <p class="empty">Nothing to chart yet.</p>
        }
      </Loaded>
    </section>
  )
}
