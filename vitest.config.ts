import { defineConfig } from 'vitest/config'

// Their helpers set hooks when they are imported, and the command line changes its process's settings.
const TOOLS = 'test/{cli,infra,recipes}/**/*.test.ts'

// Loading the SDK and the CDK again for each file would take a third of the time.
const UNISOLATED = { isolate: false }

export default defineConfig(({ mode }) => ({
  test: {
    projects: (mode === 'ci'
      ? // These are slow or need programs that npm doesn't bring, and .ci/run runs them.
        [{ name: 'ci', include: ['test/**/*.ci.ts'], testTimeout: 180_000 }]
      : [
          {
            ...UNISOLATED,
            name: 'tools',
            include: [TOOLS],
            setupFiles: ['test/support/fresh-modules.ts'],
            // The CDK's own check of each template is slow and only warns. .ci/run has it, and cfn-lint.
            env: { CDK_VALIDATION: 'false' },
          },
          { ...UNISOLATED, name: 'shared', include: ['test/**/*.test.ts'], exclude: [TOOLS] },
        ]
    ).map((test) => ({ extends: true, test })),
    env: { AWS_EC2_METADATA_DISABLED: 'true', CDK_DISABLE_CLI_TELEMETRY: 'true', CDK_DISABLE_VERSION_CHECK: '1' },
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}))
