export interface Finality {
  readonly final: boolean
  readonly closedThrough: string | null
}

export const finalityOf = (closedThrough: string | null, through: string): Finality => ({
  final: closedThrough !== null && closedThrough >= through,
  closedThrough,
})

export function finalityLine({ final, closedThrough }: Finality): string {
  const closed = closedThrough ? `The books are closed through ${closedThrough}` : 'No period is closed'
  return final ? `${closed}, so this is final.` : `${closed}, so this is not final: postings can still change it.`
}
