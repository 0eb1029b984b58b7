/** The hold that an entry is about: its wallet's own, or for a payee's share, the payer's. */
export const refOf = (entry: { hold?: { ref: string }; counterpartyRef?: string }): string | undefined =>
  entry.hold?.ref ?? entry.counterpartyRef
