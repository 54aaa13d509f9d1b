import { defineConfig } from 'vitest/config';

/** A file whose tests need more than Node names that in a suffix, as `run.spark.test.ts` does. */
const SUFFIXED_TESTS = 'test/**/*.*.test.ts';
const KAFKA_TESTS = 'test/**/*.kafka.test.ts';

// Spark lives for seconds in a test, so the JVM's optimizing compiler only costs: two fifths of its CPU time.
const QUICK_JVM = '-XX:TieredStopAtLevel=1';

export default defineConfig({
  test: {
    // These limits only catch hangs. No test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // By default one core is left idle, which on two doubles the time.
    maxWorkers: '100%',
    env: { SPARK_SUBMIT_OPTS: QUICK_JVM, SPARK_DAEMON_JAVA_OPTS: QUICK_JVM },
    projects: [
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [SUFFIXED_TESTS] } },
      { extends: true, test: { name: 'programs', include: [SUFFIXED_TESTS], exclude: [KAFKA_TESTS] } },
      // A project of their own, so that the broker starts only when one of these tests is to run.
      {
        extends: true,
        test: { name: 'kafka', include: [KAFKA_TESTS], globalSetup: 'test/support/kafka-setup.ts' },
      },
    ],
  },
});
