/** A clock that jumps to the next sleeper whenever nothing else can run, so that the CPU is never the limit. */
export class VirtualTime {
  elapsed = 0
  #epoch = Date.parse('2030-01-01T00:00:00Z')
  #sleepers = []
  #state = 1

  now = () => Math.floor(this.#epoch + this.elapsed)

  random = () => {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0
    const mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x45d9f3b)
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32
  }

  sleep = (ms) =>
    new Promise((wake) => {
      const at = this.elapsed + ms
      this.#sleepers.splice(this.#sleepers.findLastIndex((other) => other.at > at) + 1, 0, { at, wake })
    })

  async run(work) {
    let isDone = false
    const result = work().finally(() => {
      isDone = true
    })
    result.catch(() => {})
    while (!isDone) {
      await new Promise(setImmediate)
      if (process.getActiveResourcesInfo().includes('Immediate')) continue
      const next = !isDone && this.#sleepers.pop()
      if (!next) continue
      this.elapsed = next.at
      next.wake()
    }
    return result
  }
}
