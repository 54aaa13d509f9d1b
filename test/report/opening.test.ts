import { describe, expect, test } from 'vitest';
import { terminalChannel } from '../../src/app/channels.js';
import { DEFAULT_CONFIG } from '../../src/app/config.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { HOUR_MS, MINUTE_MS } from '../../src/base/time-spans.js';
import { Store } from '../../src/history/store.js';
import { problemsOf } from '../../src/model/findings/report.js';
import { renderDetails } from '../../src/report/terminal/run-details.js';
import { renderRun } from '../../src/report/terminal/run.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { readRunDetails } from '../../src/views/runs/details.js';
import { analyzeEvents, eventsOf } from '../support/corpus.js';
import { pruneLater } from '../support/pruning.js';
import { htmlOf } from '../support/site.js';
import { halfWasted, partsOfRun, type Step } from '../support/wasteful-runs.js';

function analyzed(steps: readonly Step[], options = {}) {
  const store = Store.open(':memory:');
  const channel = terminalChannel(() => {});
  const pipeline = new Pipeline(store, channel, DEFAULT_CONFIG, [], undefined, [halfWasted]);
  const run = analyzeEvents(partsOfRun(steps, options).flat(), pipeline);
  return { run, text: renderRun(run).replace(/\n +/g, ' '), pipeline, stored: { store, run: 1 } };
}

const MIXED = [
  { ms: 4 * MINUTE_MS, isWasteful: true },
  { ms: MINUTE_MS, gapMs: 4 * MINUTE_MS },
];

test('a report opens with the outcome, the ledger, the best fix and what is left', () => {
  expect(analyzed(MIXED, { startupMs: MINUTE_MS }).text.split('\n').slice(3, 7)).toEqual([
    'Outcome      Succeeded in 10 min: 60 s start-up, 4 min on the driver alone, 5 min in stages.',
    'Core time    40 min held: 50% work, 50% idle with no job running.',
    'Saves most   Fixing half-wasted saves about 2 min of the run (20%) and 8 min of core time (20%).',
    'Unexplained  16 min of core time (40%) has no finding, mainly idle with no job running. ' +
      'The largest part (40%) is the gap before query 1, from count at Billing.scala:42.',
  ]);
});

test('a failed run names its failure before any saving', async () => {
  expect(renderRun(analyzeEvents(await eventsOf('failure-out-of-memory')))).toMatch(
    /Outcome +Failed after .*\nFix first +job-failure/s,
  );
});

describe('unexplained time', () => {
  test("leaves out a short job's start-up, but not a start-up of ten minutes", () => {
    expect(analyzed([{ ms: 5000 }], { startupMs: MINUTE_MS }).run.unexplained).toBeNull();
    expect(analyzed([{ ms: 5000 }], { startupMs: 10 * MINUTE_MS }).text).toContain('(99%) is the start-up.');
  });

  test('is not shown where it is a small share, or a few seconds', () => {
    expect(analyzed([{ ms: HOUR_MS }, { ms: 1000, gapMs: 10 * MINUTE_MS }]).run.unexplained).toBeNull();
    expect(analyzed([{ ms: 500 }, { ms: 500, gapMs: 3000 }]).run.unexplained).toBeNull();
  });

  test('in a loop counts as one part, though another entry is larger than each of its own', () => {
    const { run } = analyzed([
      { ms: 1000 },
      { ms: 1000, gapMs: 20_000, isWasteful: true },
      ...Array(50).fill({ ms: 100, gapMs: 2000 }),
    ]);
    expect(run.unexplained.largest).toMatchObject({ phase: 'between-queries', entries: 50, ms: 400_000 });
  });
});

describe('a finding', () => {
  test('in 200 queries is shown once, with the sum of its savings', () => {
    const { text } = analyzed(Array(200).fill({ ms: 3000, isWasteful: true }));
    expect(text.match(/could take half as long/g)).toHaveLength(1);
    expect(text).toContain('about 5 min of wall-clock time and 20 min of core time in 200 queries');
  });

  test('of severity info has its fix shown where it saves most, and only a headline where it saves 0.1%', () => {
    const after = (ms: number) => analyzed([{ ms: 7200, isWasteful: true }, { ms }]).text;
    expect(after(2 * MINUTE_MS)).toMatch(/Saves most.*INFO +half-wasted.*Do half as much/s);
    expect(after(HOUR_MS)).toContain('INFO      half-wasted');
    expect(after(HOUR_MS)).not.toMatch(/Saves most|Do half as much/);
  });

  test('about the application that saves only core time says so', () => {
    const [finding] = analyzed(MIXED).run.findings;
    const cost = { wallMs: 0, coreMs: 3 * HOUR_MS, upperBound: false };
    expect(problemsOf([{ ...finding, query: null, stage: null, cost }])).toMatchObject([
      {
        where: 'the whole application',
        cost: 'about 3 h of core time (estimated). A fix would not make the run shorter',
      },
    ]);
  });
});

test('each line opens into its stages, queries and call sites, also once the tasks are pruned', async () => {
  const { stored, pipeline } = analyzed([...MIXED, { ms: MINUTE_MS }, { ms: MINUTE_MS }]);
  await pipeline.alerts.drain();
  await pruneLater(stored.store, 30);
  expect(stored.store.all('SELECT * FROM tasks')).toEqual([]);

  const details = readRunDetails(stored, 20);
  expect(details.breakdown.map(({ line }) => line)).toEqual(['work', 'noJob', 'stages', 'driver']);
  expect(details.breakdown[0]).toMatchObject({
    ms: 28 * MINUTE_MS,
    parts: [0, 1, 2, 3].map((id) => ({ stage: id, query: id })),
    queries: [16, 4, 4, 4].map((minutes, query) => ({ query, ms: minutes * MINUTE_MS })),
    callSites: [
      { callSite: 'save at Export.scala:7', ms: 16 * MINUTE_MS },
      { callSite: 'count at Billing.scala:42', ms: 12 * MINUTE_MS },
    ],
  });
  for (const text of [renderDetails(details), htmlOf(readRunPage(stored))])
    expect(text).toMatch(
      /^(?=.*Unexplained).*stage 0 of query 0, from save at Export.scala:7.*By query.*By call site/s,
    );
});
