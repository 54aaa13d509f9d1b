import { expect, test } from 'vitest';
import { findingsOf } from '../support/corpus.js';

const overheadIn = (name: string, options?) => findingsOf('replan-overhead', name, options);

test('a plan full of copies is told to cut its lineage', async () => {
  expect(await overheadIn('replan-doubling')).toMatchObject([
    {
      severity: 'warning',
      evidence: { gaps: { value: 25 }, replanMs: { basis: 'estimated' } },
      cost: { upperBound: true },
      remedy: { text: expect.stringContaining('Cut the lineage'), settings: {} },
    },
  ]);
});

test('a wide plan that AQE did not improve is told to go without it', async () => {
  const [{ remedy }] = await overheadIn('replan-wide-report');
  expect(remedy.settings).toEqual({ 'spark.sql.adaptive.enabled': 'false' });
});

test('one long pause among many short re-plans is not re-planning', async () => {
  const pauseAfterTenthJob = (events) => {
    const pause = events.findIndex((event) => event['Job ID'] === 10);
    const later = (key, value) =>
      /^(time|(Submission|Completion|Launch|Finish) Time)$/.test(key) ? value + 600_000 : value;
    return [...events.slice(0, pause), ...JSON.parse(JSON.stringify(events.slice(pause)), later)];
  };
  expect(await overheadIn('replan-real-work', { changes: [pauseAfterTenthJob] })).toEqual([]);
});
