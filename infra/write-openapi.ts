import { writeFileSync } from 'node:fs'
import { openApi } from '../shared/contract/openapi.js'

writeFileSync(new URL('../docs/openapi.json', import.meta.url), `${JSON.stringify(openApi(), null, 2)}\n`)
console.log('Wrote docs/openapi.json')
