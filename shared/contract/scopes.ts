/** The prefix of every scope, and the identifier of the default Cognito resource server. */
export const SCOPE_PREFIX = 'earmark'

export type Right = 'read' | 'write' | 'credit' | 'admin' | 'self'

/** What each scope grants. `earmark/write:usd` grants it in one ledger. */
export const SCOPES: Readonly<Record<Right, { grants: readonly Right[]; description: string }>> = {
  self: { grants: ['self'], description: "Read one's own wallets; read, approve and cancel one's own orders" },
  read: { grants: ['read'], description: 'Read everything' },
  write: { grants: ['read', 'write'], description: 'Read; every command and order step but credit and update' },
  credit: { grants: ['read', 'credit'], description: 'Read and credit' },
  admin: { grants: ['read', 'write', 'credit', 'admin'], description: 'Everything, with update and periods' },
}
