import { useEffect, useRef, useState } from 'preact/hooks'
import { iso } from '../../../../../shared/contract/problems.js'
import { Entries } from '../parts/entries.js'
import { Figures } from '../parts/figures.js'
import { HoldBar } from '../parts/hold-bar.js'
import { Facts, Heading } from '../parts/text.js'
import { Time } from '../parts/time.js'
import { Bridge } from './bridge.js'
import { type Choice, DOLLARS, STEPS, type Step, TERMS } from './lesson.js'
import { Result } from './result.js'
import type { Sandbox, Turn } from './sandbox.js'
import { viewOf } from './view.js'

/** Set by the build. */
declare const WALLETS_SOURCE_HASH: string

const hashOf = (step: Step) => `#${step.name.toLowerCase()}`
const stepInUrl = () => STEPS.find((step) => hashOf(step) === location.hash) ?? (STEPS[0] as Step)

function Bench({ step }: { step: Step }) {
  const [last, setLast] = useState<{ choice: Choice; before: Sandbox; turn: Turn }>()
  const title = useRef<HTMLHeadingElement>(null)
  // The link that led here is gone, and a keyboard would have to start again from the top.
  useEffect(() => void (location.hash && title.current?.focus()), [])

  const sandbox = last?.turn.sandbox ?? step.start
  const { wallet, hold, entries } = viewOf(sandbox)
  const next = STEPS[STEPS.indexOf(step) + 1]
  const isOver = (choice: Choice) => choice.isOver?.(sandbox) ?? false
  const choose = (choice: Choice) => {
    const before = step.alternatives ? step.start : sandbox
    if (!isOver(choice)) setLast({ choice, before, turn: choice.move(before) })
  }

  return (
    <div class="bench">
      <section class="card lesson">
        <h2 ref={title} tabIndex={-1}>
          {step.title}
        </h2>
        {step.text.map((text) => (
          <p key={text}>{text}</p>
        ))}
        <Facts facts={step.terms.map((term) => [`${term}:`, TERMS[term]])} />
        <div class="choices">
          {step.choices.map((choice) => (
            <button
              key={choice.label}
              type="button"
              class={step.alternatives && last && last.choice !== choice ? undefined : 'primary'}
              aria-pressed={step.alternatives && last?.choice === choice}
              aria-disabled={isOver(choice)}
              onClick={() => choose(choice)}
            >
              {choice.label}
            </button>
          ))}
        </div>
        <div role="status">{last && <Result {...last} />}</div>
        <div class="row spread">
          <button type="button" aria-disabled={!last} onClick={() => setLast(undefined)}>
            Reset this step
          </button>
          <a href={next ? hashOf(next) : '/console'}>{next ? `Next: ${next.name}` : 'Find a real wallet'} →</a>
        </div>
      </section>
      <div class="stack">
        <Figures wallet={wallet} unit={DOLLARS} compact />
        <Bridge wallet={wallet} hold={hold} />
        <section class="card">
          <header>
            <h2>The hold</h2>
            <span class="muted clock">
              Now <Time iso={iso(sandbox.now)} exact />
            </span>
          </header>
          {hold ? <HoldBar hold={hold} unit={DOLLARS} /> : <p class="empty">Nothing is reserved yet.</p>}
        </section>
      </div>
      <section class="card wide">
        <h2>History</h2>
        <p class="muted hint">
          Each change is an entry. Its legs say where money moved: out of the account that is debited, and into the one
          that is credited. <code>cash</code> is money paid in, and <code>settlement</code> is what the shop has taken.
        </p>
        <Entries entries={entries.toReversed()} unit={DOLLARS} />
      </section>
    </div>
  )
}

export function LabPage() {
  const [step, setStep] = useState(stepInUrl)
  useEffect(() => addEventListener('hashchange', () => setStep(stepInUrl())), [])

  return (
    <>
      <Heading kind="Lab" title="The life of a hold" />
      <nav class="steps" aria-label="Steps">
        {STEPS.map((each, at) => (
          <a key={each.name} href={hashOf(each)} aria-current={each === step ? 'step' : undefined}>
            {at + 1}. {each.name}
          </a>
        ))}
      </nav>
      <Bench key={step.name} step={step} />
      <p class="muted source">
        This page runs the service’s own operations in your browser, and touches no real wallet. The SHA-256 of their
        source, <code>shared/wallets</code>, is <code class="hash">{WALLETS_SOURCE_HASH}</code>.
      </p>
    </>
  )
}
