import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    // Tests named *.ci.ts need programs that npm doesn't bring, and .ci/run runs them.
    include: ['test/**/*.test.ts'],
    env: { AWS_EC2_METADATA_DISABLED: 'true', CDK_DISABLE_CLI_TELEMETRY: 'true', CDK_DISABLE_VERSION_CHECK: '1' },
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
})
