import { describe, expect, test } from 'vitest';
import { sum } from '../../src/base/statistics.js';
import { DAY_MS } from '../../src/base/time-spans.js';
import { storeVerdict } from '../../src/history/runs/findings.js';
import { updateWaste } from '../../src/history/runs/problems.js';
import { queryScopes } from '../../src/history/scope.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readJobPage } from '../../src/views/jobs/job.js';
import { readOverview } from '../../src/views/overview/overview.js';
import { RUNS_PER_PAGE, JOBS_PER_PAGE } from '../../src/views/paging.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { rerun } from '../support/runs.js';

describe('the overview and a job', async () => {
  const [skewed, healthy] = [await eventsOf('skew-full-outer'), await eventsOf('coalesce-worked')];
  const NOW = Date.parse('2026-04-01');

  function historyOf(logs) {
    const pipeline = newPipeline();
    const runs = logs.map((events) => analyzeEvents(events, pipeline));
    const overview = (filter = {}) =>
      readOverview(pipeline.store, { days: 7, search: '', page: 1, ...filter }, NOW);
    return { store: pipeline.store, runs, overview };
  }

  test('rank jobs by the waste of the period, which ends with the newest run that is not in the future', () => {
    const { overview, runs } = historyOf([
      rerun(skewed, { job: 'old', at: '2026-01-01', pace: 10 }),
      rerun(skewed, { job: 'twice', at: '2026-03-01' }),
      rerun(skewed, { job: 'twice', at: '2026-03-02' }),
      rerun(skewed, { job: 'once', at: '2026-03-03' }),
      rerun(healthy, { job: 'fine_', at: '2026-03-04' }),
      rerun(healthy, { job: 'fine_', at: '2099-01-01' }),
    ]);
    const ranking = (filter = {}) => overview(filter).jobs.shown.map(({ job }) => job);
    const { coreMs } = runs[1].findings[0].cost;

    expect(ranking()).toEqual(['twice', 'once', 'fine_']);
    expect(overview()).toMatchObject({
      runs: 5,
      runsWithFindings: 3,
      wastedCoreMs: expect.closeTo(3 * coreMs),
    });
    expect(ranking({ days: 'all' })).toEqual(['old', 'twice', 'once', 'fine_']);
    expect(ranking({ search: '_' })).toEqual(['fine_']);
  });

  test('count the time of a regression and of the finding behind it once', () => {
    const paces = [10, 10, 10, 40];
    const { overview, runs } = historyOf(
      paces.map((pace, i) => rerun(skewed, { job: 'orders', at: NOW - (4 - i) * 2 * DAY_MS, pace })),
    );
    const { findings } = runs.at(-1);
    expect(findings.map(({ rule }) => rule)).toEqual(
      expect.arrayContaining(['partition-skew', 'regression']),
    );

    const wastedCoreMs = sum(findings.map(({ cost }) => cost?.coreMs ?? 0));
    expect(wastedCoreMs).toBeLessThan(runs.at(-1).ledger.heldCoreMs);
    const waste = { wastedCoreMs };
    expect(overview({ days: 1 }).jobs.shown).toMatchObject([{ ...waste, latest: waste }]);
  });

  test('leave out a finding that was withdrawn', () => {
    const { overview, store } = historyOf([rerun(skewed, { job: 'orders', at: '2026-03-01' })]);
    for (const scope of queryScopes({ store, run: 1 }))
      storeVerdict({ store, run: 1 }, scope, { findings: [], explained: [], unchecked: [] });
    updateWaste({ store, run: 1 });
    expect(overview().jobs.shown).toMatchObject([{ wastedCoreMs: 0, runsWithFindings: 0, costliest: null }]);
    expect(readJobPage(store, 'orders', 1).problems.count).toBe(0);
  });

  test('are paged, with each job and run on one page', () => {
    const bare = healthy.filter(({ Event }) => Event === EVENT.applicationStart);
    const names = Array.from({ length: JOBS_PER_PAGE }, (_, i) => 'x'.repeat(i + 1));
    const jobs = [...names, ...Array(RUNS_PER_PAGE + 1).fill('orders')];
    const { overview, store } = historyOf(jobs.map((job, i) => rerun(bare, { job, at: NOW - i })));

    const listed = [1, 2].flatMap((page) => overview({ page }).jobs.shown.map(({ job }) => job));
    expect(listed).toEqual(['orders', ...names]);
    const runs = [1, 2].map((page) => readJobPage(store, 'orders', page).runs.shown);
    expect(runs.map((shown) => shown.length)).toEqual([RUNS_PER_PAGE, 1]);
    expect(runs[1][0].startedAt).toBe(new Date(NOW - jobs.length + 1).toISOString());
  });
});
