import { defineConfig } from 'vitest/config';

const KAFKA_TESTS = 'test/**/*.kafka.test.ts';

export default defineConfig({
  test: {
    // These limits only catch hangs. No test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    projects: [
      { extends: true, test: { name: 'local', include: ['test/**/*.test.ts'], exclude: [KAFKA_TESTS] } },
      // A project of their own, so that the broker starts only when one of these tests is to run.
      {
        extends: true,
        test: { name: 'kafka', include: [KAFKA_TESTS], globalSetup: 'test/support/kafka-setup.ts' },
      },
    ],
  },
});
