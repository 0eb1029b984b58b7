/** The table's keys and indexes, for the stack and the local runtime alike. Every key attribute is a string. */
export const TABLE_KEYS = { partition: 'pk', sort: 'sk' } as const

/** All are sparse and keys-only, so a write that leaves their keys alone costs them nothing. */
export const INDEXES = {
  due: { partition: 'dueShard', sort: 'dueAt' },
  wallets: { partition: 'listShard', sort: 'pk' },
  orders: { partition: 'customer', sort: 'placed' },
  references: { partition: 'refShard', sort: 'refAt' },
} as const

export type IndexName = keyof typeof INDEXES

/** The items whose changes are events, by the start of their partition key. */
export const PUBLISHED_PREFIXES = ['entry#', 'order#'] as const

/** The most items that DynamoDB takes in one transaction or batch read. */
export const MAX_ITEMS = 100

/** The table's time-to-live attribute. Only housekeeping items have it. */
export const EXPIRES = 'expires'
