import { readFileSync } from 'node:fs'
import { Ajv2020 } from 'ajv/dist/2020.js'
import addFormats from 'ajv-formats'
import { addRoute, createRouter, findRoute } from 'rou3'
import type { Json, Reply } from './http.js'

const document = JSON.parse(readFileSync(new URL('../../docs/openapi.json', import.meta.url), 'utf8'))

// The document leaves room for fields to come. A test must notice one that is sent and not described.
for (const schema of Object.values<Json>(document.components.schemas)) {
  if (schema.properties) schema.additionalProperties ??= false
}

const ajv = addFormats(new Ajv2020({ strict: false, inlineRefs: false })).addSchema(document, 'openapi')
const token = (name: string) => encodeURIComponent(name.replaceAll('/', '~1'))

const operations = createRouter<{ pointer: string; responses: Json }>()
for (const [path, methods] of Object.entries<Json>(document.paths)) {
  for (const [method, { responses }] of Object.entries<Json>(methods)) {
    const pointer = `#/paths/${token(path)}/${method}`
    addRoute(operations, method.toUpperCase(), path.replace(/\{(\w+)\}/g, ':$1'), { pointer, responses })
  }
}

/** Throws unless docs/openapi.json describes this reply: its status, its content type and its body. */
export function expectDocumented(method: string, path: string, { status, headers, body }: Reply): void {
  const operation = findRoute(operations, method, path.split('?')[0])?.data
  if (!operation) return

  const response = operation.responses[status]?.$ref ?? `${operation.pointer}/responses/${status}`
  const validate = ajv.getSchema(`openapi${response}/content/${token(headers['content-type'] ?? '')}/schema`)
  if (validate?.(body)) return
  const cause = validate ? JSON.stringify(validate.errors) : `no ${status} with ${headers['content-type']} is listed`
  throw new Error(`The reply to ${method} ${path} is not as docs/openapi.json says: ${cause}`)
}
