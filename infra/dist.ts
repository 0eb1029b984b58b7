import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

// The package finds itself by name, since this file lies deeper once compiled than it does in a checkout.
export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('earmark/package.json'))

/** A path in what `npm run build` makes, in a checkout and in the installed package alike. */
export const distPath = (...parts: string[]): string => join(PACKAGE_ROOT, 'dist', ...parts)
