import { defineConfig } from 'vitest/config'

export default defineConfig(({ mode }) => ({
  test: {
    // Tests named *.ci.ts are slow or need programs that npm doesn't bring, and .ci/run runs them.
    include: [mode === 'ci' ? 'test/**/*.ci.ts' : 'test/**/*.test.ts'],
    // These have a configuration of their own.
    exclude: ['test/browser/**'],
    env: { AWS_EC2_METADATA_DISABLED: 'true', CDK_DISABLE_CLI_TELEMETRY: 'true', CDK_DISABLE_VERSION_CHECK: '1' },
    maxWorkers: '100%',
    testTimeout: mode === 'ci' ? 180_000 : 60_000,
    hookTimeout: 60_000,
  },
}))
