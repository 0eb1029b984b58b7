/** After Back, a browser gives up on the old scroll position while the page is still too short to have it. */
export function keepScrollForBack(): void {
  addEventListener('click', ({ target }) => {
    if ((target as Element).closest('a')) history.replaceState({ ...history.state, scrollY }, '')
  })

  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[]
  const top: number | undefined = history.state?.scrollY
  if (navigation?.type !== 'back_forward' || !top) return
  const growth = new ResizeObserver(() => scrollTo({ top }))
  growth.observe(document.body)
  for (const input of ['wheel', 'pointerdown', 'keydown']) addEventListener(input, () => growth.disconnect())
}
