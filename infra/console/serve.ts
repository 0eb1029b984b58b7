import { readdir, readFile } from 'node:fs/promises'
import { extname } from 'node:path'
import type { Responder } from '../local/http.js'
import { bundleConsole } from './build.js'
import type { Settings } from './settings.js'

/** The page may load, run and call only what its own origin serves, and no other page may frame or embed it. */
export const SAFETY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
}

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.json': 'application/json',
}

/** From dist/infra/console/serve.js, where the package has this file. */
const PREBUILT = new URL('../../console/', import.meta.url)

async function readPrebuilt(): Promise<Map<string, Uint8Array>> {
  const names = await readdir(PREBUILT)
  return new Map(await Promise.all(names.map(async (name) => [name, await readFile(new URL(name, PREBUILT))] as const)))
}

/** A checkout builds from its source, so that it can't serve an older dist. */
const loadFiles = import.meta.url.endsWith('.ts') ? bundleConsole : readPrebuilt

/** Serves the console under /console. Nothing is built or read until it is first asked for. */
export function consolePages(settings: Settings = {}): Responder {
  let files: Map<string, Uint8Array> | undefined

  return async ({ method, path }) => {
    if (method !== 'GET' && method !== 'HEAD') return undefined
    if (path === '/') return { statusCode: 302, headers: { location: '/console' } }
    if (path !== '/console' && !path.startsWith('/console/')) return undefined

    files ??= (await loadFiles()).set('settings.json', Buffer.from(JSON.stringify(settings)))
    // Every other path is a page, which the app tells apart. An id may well end in ".js".
    const name = /^\/console\/assets\/(.*)$/.exec(path)?.[1] ?? 'index.html'
    const body = files.get(name)
    return body && { headers: { ...SAFETY_HEADERS, 'content-type': TYPES[extname(name)] as string }, body }
  }
}
