import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These limits only catch hangs. No test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
