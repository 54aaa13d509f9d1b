import { expect, test } from 'vitest';
import { storeAttempt } from '../../../src/history/runs/verifications.js';
import { attemptsIn } from '../../../src/jobs/verify/attempts.js';
import { analyzeEvents, eventsOf, newPipeline } from '../../support/corpus.js';

const recording = await eventsOf('lab-no-coalesce');
const [finding] = analyzeEvents(recording).findings;
const other = {
  ...finding,
  rule: 'spill',
  fingerprint: 'other',
  remedy: { settings: { 'spark.other': '1' } },
};

const verification = (changes = {}) => ({
  engine: 'spark',
  conclusive: true,
  rewrite: null,
  settings: { ...finding.remedy.settings, ...other.remedy.settings },
  findings: [{ status: 'cured', finding }],
  results: [{ status: 'equal' }],
  effects: [{ status: 'equal', differences: [] }],
  before: { timesMs: [900, 1000, 1100], error: null },
  after: { timesMs: [400, 500, 600], error: null },
  speed: 'faster',
  ...changes,
});

/** The remedy in the job's next run on Spark. */
function remedyAfter(...verifications) {
  const pipeline = newPipeline();
  for (const each of verifications)
    for (const tried of attemptsIn(each, new Date('2030-01-02')))
      storeAttempt(pipeline.store, 'job', tried.finding, tried.attempt);
  return analyzeEvents(recording, pipeline).findings[0].remedy;
}

test('a remedy that worked is reported as verified, with what it gained', () => {
  expect(remedyAfter(verification())).toMatchObject({
    text: `Verified on Spark on 2030-01-02: same rows, finding gone, 2× as fast. ${finding.remedy.text}`,
    settings: finding.remedy.settings,
  });
});

test.each([
  [{ findings: [{ status: 'remains', finding }] }, 'the finding remained'],
  [{ results: [{ status: 'different' }] }, 'the rows changed'],
  [{ effects: [{ status: 'different', differences: [{ aspect: 'order' }] }] }, 'the order changed'],
  [{ effects: [{ status: 'extra', differences: [] }] }, 'it changed what the job writes or drops'],
  [{ after: { error: 'no memory' } }, 'the job failed with it'],
  [
    {
      findings: [
        { status: 'cured', finding },
        { status: 'new', finding: other },
      ],
    },
    'it caused a new finding: spill',
  ],
])('advice that failed is no longer given (%#)', (changes, outcome) => {
  expect(remedyAfter(verification(changes))).toMatchObject({
    text: expect.stringContaining(`failed on Spark on 2030-01-02: ${outcome}.`),
    settings: {},
    forms: null,
  });
});

test.each([
  ['the runs were not conclusive', { conclusive: false }],
  ['a worse finding overruled its settings', { settings: {} }],
  ['it failed only on the other engine', { engine: 'bundled', findings: [{ status: 'remains', finding }] }],
  [
    'another change may have done the harm',
    {
      results: [{ status: 'different' }],
      findings: [
        { status: 'cured', finding },
        { status: 'cured', finding: other },
      ],
    },
  ],
])('advice is unchanged where %s', (_, changes) => {
  expect(remedyAfter(verification(changes))).toEqual(finding.remedy);
});

test('the latest verdict replaces an earlier one', () => {
  const failure = verification({ findings: [{ status: 'remains', finding }] });
  expect(remedyAfter(failure, verification()).verification.status).toBe('verified');
  expect(remedyAfter(verification(), failure).verification.status).toBe('failed');
});
