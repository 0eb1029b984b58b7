import { afterAll, vi } from 'vitest'

// Helpers set hooks when they are imported, so each file needs its own. Libraries stay loaded.
vi.resetModules()

// The books narrow it, which would let a later test of private files pass by itself.
const umask = process.umask()
afterAll(() => void process.umask(umask))
