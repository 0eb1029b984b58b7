/** A string with the colon that makes it a name, or a brace outside strings. */
const TOKENS = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g

/** A name that one object of valid JSON has twice. `JSON.parse` keeps the last, and the sender may have meant the first. */
export function repeatedName(json: string): string | undefined {
  const objects: Set<string>[] = []
  for (const [token, quoted, colon] of json.matchAll(TOKENS)) {
    if (token === '{') objects.push(new Set())
    else if (token === '}') objects.pop()
    else if (quoted && colon) {
      const name: string = quoted.includes('\\') ? JSON.parse(quoted) : quoted.slice(1, -1)
      if (objects.at(-1)?.has(name)) return name
      objects.at(-1)?.add(name)
    }
  }
}
