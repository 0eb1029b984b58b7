import type { ComponentChildren } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { Failure } from '../parts/failure.js'
import { Typed } from './typed.js'

interface Props {
  readonly class?: string
  readonly submit: (typed: Typed) => unknown
  readonly onInput?: () => void
  readonly children: ComponentChildren
}

/** Runs one `submit` at a time, and shows what it throws. What was typed stays. */
export function Form({ submit, children, ...rest }: Props) {
  const form = useRef<HTMLFormElement>(null)
  const [state, setState] = useState<{ isBusy?: boolean; error?: unknown }>({})
  const { isBusy, error } = state
  // On a small screen, what went wrong is below the edge.
  useEffect(() => {
    if (!isBusy) [...(form.current?.querySelectorAll('.alert') ?? [])].at(-1)?.scrollIntoView({ block: 'nearest' })
  }, [state])

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault()
    if (isBusy) return
    setState({ isBusy: true })
    try {
      await submit(new Typed(event.currentTarget as HTMLFormElement))
      setState({})
    } catch (error) {
      setState({ error })
    }
  }
  return (
    <form {...rest} ref={form} onSubmit={onSubmit} aria-busy={isBusy}>
      {children}
      {error !== undefined && <Failure error={error} />}
    </form>
  )
}
