import { expect, test } from 'vitest';
import { jobOf } from '../../src/model/job-identity.js';

test.each([
  ['daily_orders_2026-03-14', 'daily_orders'],
  ['orders 20260314 load', 'orders-load'],
  ['etl.scheduled__2026-03-14T02:00:00+00:00', 'etl.scheduled'],
  ['export-1773446400123', 'export'],
  ['sync 0f8fad5b-d9cb-469f-a165-70867728950e', 'sync'],
  ['tpcds-q72', 'tpcds-q72'],
  ['Step 2: dedupe', 'Step 2: dedupe'],
  ['20260314', '20260314'],
])('the application %s is a run of the job %s', (name, job) => {
  expect(jobOf(name, {})).toBe(job);
});

test("a job's own word for itself comes first", () => {
  expect(jobOf('PySparkShell', { 'spark.shufflewatch.job': 'billing' })).toBe('billing');
});
