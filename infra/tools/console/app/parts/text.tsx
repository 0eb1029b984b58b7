import type { ComponentChildren } from 'preact'
import { useEffect } from 'preact/hooks'

export function Heading({ kind, title, children }: { kind?: string; title: string; children?: ComponentChildren }) {
  useEffect(() => {
    document.title = [title, kind, 'Earmark'].filter(Boolean).join(' · ')
  }, [kind, title])
  return (
    <header class="heading">
      <div>
        {kind && <p class="muted">{kind}</p>}
        <h1>{title}</h1>
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  )
}

/** In UTC, as the API and the booking days are, so that two people read the same time. */
export const Time = ({ iso, exact }: { iso: string; exact?: boolean }) => (
  <time dateTime={iso} title={iso}>
    {iso.slice(0, 10)} {iso.slice(11, exact ? 23 : 19)}&nbsp;UTC
  </time>
)

export const Badge = ({ value }: { value: string }) => (
  <span class={`badge is-${value.replaceAll(' ', '-')}`}>{value}</span>
)

export type Fact = readonly [name: string, value: ComponentChildren]

/** Leaves out what isn't set. `bdi` keeps a right-to-left mark in one value from reordering its neighbours. */
export const Facts = ({ facts }: { facts: readonly Fact[] }) => (
  <dl class="facts">
    {facts
      .filter(([, value]) => value !== undefined && value !== false)
      .map(([name, value]) => (
        <div key={name}>
          <dt>
            <bdi>{name}</bdi>
          </dt>{' '}
          <dd>
            <bdi>{value}</bdi>
          </dd>
        </div>
      ))}
  </dl>
)

/** Prefixed, so that a caller's name can't pass for one of the service's own. */
export const metadataFacts = (metadata: Readonly<Record<string, string>> = {}): Fact[] =>
  Object.entries(metadata).map(([name, value]) => [`metadata.${name}`, value])

export const NotFound = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <>
    <Heading title={title} />
    <p class="notice">
      {children} <a href="/console">Find a wallet or an order</a>.
    </p>
  </>
)
