/** What the server tells the page. */
export interface Settings {
  /** The URL of the stack that `earmark console` stands in front of. With one, the pages only read. */
  readonly stack?: string
}

export const SETTINGS_PATH = '/console/assets/settings.json'

/** What comes before the secret in the link that `earmark console` prints. */
export const SECRET_FRAGMENT = '#secret='
