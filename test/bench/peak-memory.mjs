// Preloaded into a process to report its peak resident memory, in megabytes, on descriptor 3.
import { readFileSync, writeSync } from 'node:fs'

/** `resourceUsage().maxRSS` would do, but on Linux it starts at the size of the parent that forked. */
export const peakMb = () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]) / 1024

if (!process.send) process.on('exit', () => writeSync(3, `${peakMb()}`))
