/** Every choice in a run comes from here, so that its seed repeats it. */
export class Chance {
  #state: number

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x85ebca6b) ^ 0x5bd1e995
  }

  /** SplitMix32, from 0 up to but not including 1. */
  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad)
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97)
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32
  }

  odds(probability: number): boolean {
    return this.next() < probability
  }

  /** Both ends included. */
  whole(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1))
  }

  /** As likely in one order of magnitude as in another. */
  spread(least: number, most: number): number {
    return least * (most / least) ** this.next()
  }

  pick<T>(values: readonly T[]): T {
    return values[this.whole(0, values.length - 1)]
  }

  weighted(weights: Record<string, number>): string {
    let left = this.next() * Object.values(weights).reduce((sum, weight) => sum + weight)
    for (const name in weights) {
      left -= weights[name]
      if (left < 0) return name
    }
    throw new Error('No weight is above zero')
  }
}
