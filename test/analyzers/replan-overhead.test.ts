import { describe, expect, test } from 'vitest';
import { replanOverhead } from '../../src/analyzers/rules/planning/replan-overhead.js';
import { findingsOf } from '../support/corpus.js';
import { judge, op, query } from '../support/facts.js';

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

test('a wide plan that AQE did not improve is told to turn AQE off', async () => {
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

describe('a query of 20 jobs that take a second each', () => {
  test.each([
    ['is reported if a second passes between jobs', 1000, {}, [19_000]],
    ['is healthy if the gaps are short', 100, {}, []],
    ['is healthy if the gaps went into building a broadcast', 1000, { buildMs: 15_000, sendMs: 1000 }, []],
    ['is not charged for the time to send a broadcast', 1000, { sendMs: 1000 }, [18_000]],
  ])('%s', (_, gapMs, measured, replanMs) => {
    const period = 1000 + gapMs;
    const facts = query({
      plan: op.adaptive({}, op.broadcast({ measured }, op.fileScan())),
      ms: 20 * period,
      jobs: Array.from({ length: 20 }, (_, id) => ({
        id,
        startedAt: id * period,
        endedAt: id * period + 1000,
      })),
      planVersions: Array(21).fill({ bytes: 1000, joins: [] }),
    });
    expect(judge(replanOverhead, facts).findings.map(({ evidence }) => evidence.replanMs.value)).toEqual(
      replanMs,
    );
  });
});
