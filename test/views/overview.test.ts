import { describe, expect, test } from 'vitest';
import { terminalChannel } from '../../src/app/channels.js';
import { Pipeline } from '../../src/app/pipeline.js';
import { overview as served } from '../../src/app/server/pages/overview.js';
import { sum } from '../../src/base/statistics.js';
import { DAY_MS, HOUR_MS } from '../../src/base/time-spans.js';
import { storeVerdict } from '../../src/history/runs/findings.js';
import { updateWaste } from '../../src/history/runs/problems.js';
import { APPLICATION_SCOPE, markStale, queryScopes } from '../../src/history/scope.js';
import { Links } from '../../src/report/html/links.js';
import { overviewPage } from '../../src/report/html/pages/overview.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readJobPage } from '../../src/views/jobs/job.js';
import { OVERVIEW_LISTS } from '../../src/views/overview/choices.js';
import { readOverview } from '../../src/views/overview/overview.js';
import { RUNS_PER_PAGE, JOBS_PER_PAGE } from '../../src/views/paging.js';
import { readFixesOfJob, readSavings } from '../../src/views/savings/savings.js';
import { OVERVIEW } from '../../src/views/schemas/pages/overview.js';
import { FIXED, SLOW } from '../money/runs.js';
import { editing } from '../support/changes.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { rerun } from '../support/runs.js';
import { day, platformHistory, pricedIn, releasedWith, runOf } from './platform-history.js';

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

  test('settle a tie by the name as it is spelled, and sort by name in any case', () => {
    const bare = healthy.filter(({ Event }) => Event === EVENT.applicationStart);
    const { overview } = historyOf(['b', 'C', 'a'].map((job, i) => rerun(bare, { job, at: NOW - i })));
    const ranking = (filter = {}) => overview(filter).jobs.shown.map(({ job }) => job);
    expect(ranking()).toEqual(['C', 'a', 'b']);
    expect(ranking({ sort: 'name' })).toEqual(['a', 'b', 'C']);
  });

  test('do not show the finding of a later run in an earlier period', () => {
    const { overview } = historyOf([
      rerun(healthy, { job: 'orders', at: '2026-03-01' }),
      rerun(skewed, { job: 'orders', at: '2026-03-03' }),
    ]);
    const markup = overviewPage(overview({ until: Date.parse('2026-03-02') }), new Links('./'));
    expect(markup).toContain('No findings in this period');
    expect(markup).not.toContain('partition-skew');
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

const read = (store, filter = {}) =>
  OVERVIEW.parse(readOverview(store, { days: 'all', search: '', page: 1, ...filter }, Infinity));

/** The totals of the runs that meet a condition, from the documented views alone. */
function totalsInSql(store, where: string, rule: string | null = null) {
  const ofRule = '(@rule IS NULL OR rule = @rule)';
  const totals = store.get(
    `WITH own AS (SELECT * FROM findings WHERE ${ofRule}),
       runs AS (SELECT * FROM run_costs WHERE ${where} AND (@rule IS NULL OR run_id IN (SELECT run_id FROM own))),
       wastes AS (SELECT *, (SELECT total(core_ms) FROM own WHERE run_id = runs.run_id) AS core_ms FROM runs),
       saved AS (SELECT * FROM run_savings WHERE ${where} AND ${ofRule})
     SELECT count(*) AS runs, count(currency) AS pricedRuns, count(held_core_hours) AS runsWithLedger,
       (SELECT count(DISTINCT run_id) FROM own JOIN runs USING (run_id)) AS runsWithFindings,
       (SELECT count(*) FROM applications JOIN runs USING (run_id) WHERE outcome = 'failed') AS failedRuns,
       (SELECT sum(held_core_ms) FROM ledgers JOIN runs USING (run_id)) AS heldCoreMs, sum(cost) AS heldMoney,
       total(core_ms) AS wastedCoreMs, (SELECT total(wall_ms) FROM own JOIN runs USING (run_id)) AS wastedWallMs,
       sum(wasted_money * iif(core_ms, core_ms / ${HOUR_MS} / wasted_core_hours, 0)) AS wastedMoney,
       (SELECT total(saved_core_ms) FROM saved) AS savedCoreMs,
       (SELECT sum(saved_money) FROM saved WHERE currency = 'EUR') AS savedMoney
     FROM wastes`,
    { rule },
  );
  return Object.fromEntries(
    Object.entries(totals).map(([name, value]) => [name, value && expect.closeTo(value)]),
  );
}

function expectTotalsOfTheViews(store, filter = {}, period = 'true') {
  const listed = (list: string, more = {}) => read(store, { ...filter, ...more, list })[list].shown;
  expect(read(store, filter)).toMatchObject(totalsInSql(store, period));
  for (const line of listed('jobs'))
    expect(line).toMatchObject(totalsInSql(store, `${period} AND job = '${line.job}'`));
  for (const { owner, jobs, ...line } of listed('owners')) {
    const totals = totalsInSql(store, `${period} AND coalesce(owner, '') = '${owner ?? ''}'`);
    expect(line).toMatchObject(totals);
    expect(read(store, { ...filter, owner: owner ?? '' })).toMatchObject({
      ...totals,
      jobs: { count: jobs },
    });
  }
  for (const { rule, description, jobs, ...line } of listed('rules')) {
    const totals = totalsInSql(store, period, rule);
    expect(line).toEqual(Object.fromEntries(Object.keys(line).map((name) => [name, totals[name]])));
    expect(read(store, { ...filter, rule })).toMatchObject(totals);
    const costliest = listed('jobs', { rule }).flatMap((job) => job.costliest?.rule ?? []);
    expect(costliest, description).toEqual(Array(jobs).fill(rule));
  }
  const { wastedCoreMs, savedCoreMs, savedByPrunedJobsCoreMs } = read(store, filter);
  for (const list of ['jobs', 'owners', 'rules']) {
    expect(sum(listed(list).map((line) => line.wastedCoreMs))).toBeCloseTo(wastedCoreMs);
    const unlisted = list === 'jobs' ? savedByPrunedJobsCoreMs : 0;
    expect(sum(listed(list).map((line) => line.savedCoreMs)) + unlisted).toBeCloseTo(savedCoreMs);
  }
}

describe("a platform team's overview", () => {
  let built;
  const history = () => (built ??= platformHistory());
  const answer = (store, parameters, format: 'html' | 'json' = 'html') =>
    served.answer(store, parameters, format, new Links('./'));

  test('has the totals of the SQL views, in all and by job, owner and rule', async () => {
    const store = await history();
    expectTotalsOfTheViews(store);

    const overview = read(store);
    expect(overview).toMatchObject({ runs: 13, pricedRuns: 11, failedRuns: 3, currency: 'EUR' });
    expect(store.all('SELECT DISTINCT currency FROM savings')).toHaveLength(2);
    expect(overview.savedByPrunedJobsCoreMs).toBeGreaterThan(0);
    expect(overview).toMatchObject(
      store.get(`SELECT total(saved_money) FILTER (WHERE currency = 'EUR') AS savedMoney FROM savings`),
    );
    expect(store.all('SELECT job FROM run_costs WHERE wasted_core_hours > held_core_hours')).toEqual([]);
  });

  test('counts between two dates the runs that started from the first and before the second', async () => {
    const store = await history();
    const filter = { since: day(1), until: day(10) };
    expectTotalsOfTheViews(store, filter, "started_at >= '2027-01-30' AND started_at < '2027-02-08'");
    expect(read(store, filter)).toMatchObject({ days: null, runs: 9, until: '2027-02-08T00:00:00.000Z' });
    expect(read(store, { until: day(1) }).runs + read(store, { since: day(1) }).runs).toBe(13);
  });

  test('ranks by money, then by core time what has no price, or as asked', async () => {
    const store = await history();
    const ranking = (sort?: string) => read(store, { sort }).jobs.shown.map(({ job }) => job);
    const places = (sort?: string) =>
      ranking(sort).filter((job) => ['dear', 'regressed', 'unpriced'].includes(job));
    expect(places()).toEqual(['dear', 'regressed', 'unpriced']);
    expect(places('wasted-core').at(-1)).toBe('dear');
    expect(['saved', 'failed', 'runs'].map((sort) => ranking(sort)[0])).toEqual([
      'orders',
      'crashing',
      'regressed',
    ]);
    expect(ranking('name')).toEqual(ranking().toSorted());
  });

  test('shows the latest failure of each job with its cause, and lists every failed run', async () => {
    const store = await history();
    const { failingJobs, failures } = read(store, { list: 'failures' });
    const failure = { rule: 'job-failure', cause: 'result-too-large' };
    expect(failingJobs.shown).toMatchObject([
      { failedRuns: 2, latest: { job: 'crashing', startedAt: new Date(day(11)).toISOString(), failure } },
      { failedRuns: 1, latest: { job: 'crashed once', failure } },
    ]);
    expect(failures.shown.map(({ runId }) => ({ runId }))).toEqual(
      store.all("SELECT run_id AS runId FROM applications WHERE outcome = 'failed' ORDER BY started_at DESC"),
    );
    expect(overviewPage(read(store), new Links('./'))).toContain(`href="./runs/${failures.shown[0].runId}"`);
  });

  test('says which runs money covers, and keeps the choices in its links', async () => {
    const store = await history();
    expect(answer(store, { days: 'all' }).body).toContain('Money covers the 11 of 13 runs with a price.');
    expect(answer(store, { since: '2027-01-01', until: '', owner: '', list: 'rules' }).body).toContain(
      'href="./?since=2027-01-01&#38;owner=&#38;rule=duplicate-plan"',
    );
    for (const list of OVERVIEW_LISTS) {
      for (const search of ['', 'no such job'])
        expect(
          answer(store, { list, search, days: 'all' }).body.split('<main>')[1].split('</main>')[0],
        ).not.toMatch(/NaN|Infinity|undefined|null|\[object/);
    }
  });

  test.each([
    [{ since: '2027-02-30' }, 'since must be a date'],
    [{ since: '2027-02-02', until: '2027-02-01' }, 'until must be later than since'],
    [{ list: 'teams' }, 'list must be one of jobs, owners, rules, failures'],
    [{ sort: 'size' }, 'sort must be one of wasted'],
  ])('refuses %o', (parameters, message) => {
    expect(answer(newPipeline().store, parameters)).toEqual({
      status: 400,
      message: expect.stringContaining(message),
    });
  });

  test('leaves out a price in another currency, which an interrupted change of the prices leaves behind', async () => {
    const pipeline = await pricedIn('EUR');
    for (const i of [0, 1]) analyzeEvents(runOf(SLOW, i, 'orders', 'sales'), pipeline);
    const { heldMoney, wastedMoney } = read(pipeline.store);
    pipeline.store.run("UPDATE sw_rates SET currency = 'JPY' WHERE run = 1");
    expect(read(pipeline.store)).toMatchObject({
      pricedRuns: 1,
      heldMoney: heldMoney / 2,
      wastedMoney: wastedMoney / 2,
    });
  });

  test('counts the saving of a run that began before the last days and ended in them', () => {
    const pipeline = newPipeline();
    const logs = [
      runOf(SLOW, 0, 'orders*'),
      runOf(FIXED, 1, 'orders*'),
      runOf(SLOW, 2 + 100 / DAY_MS, 'other'),
    ];
    for (const events of logs) analyzeEvents(events, pipeline);
    const { total, fixes } = readSavings(pipeline.store, 5);
    expect(fixes.count).toBe(1);
    expect(read(pipeline.store, { days: 1 })).toMatchObject({ runs: 2, savedCoreMs: total.savedCoreMs });
    expect(['orders*', 'o*'].map((job) => readFixesOfJob(pipeline.store, job))).toEqual([fixes.shown, []]);
  });

  test('counts an attempt as failed once the cluster has started another', () => {
    const pipeline = newPipeline();
    const failedAfter = (attempt: string) => {
      const named = editing('applicationStart', (event) => (event['App Attempt ID'] = attempt));
      analyzeEvents(named(runOf(FIXED, 0, 'orders')), pipeline);
      return read(pipeline.store).failedRuns;
    };
    expect(['1', '2'].map(failedAfter)).toEqual([0, 1]);
  });
});

describe('a history from before the ledger', () => {
  // Stage 0 of this run has 15,976 ms of task time in 8,699 ms, and its query 19,547 ms in 10,636 ms.
  // Its own finding, row-skew, costs 2,508 ms of each.
  const HALF_THE_STAGE = { rule: 'slow-udf', coreMs: 7988, wallMs: 4350 };
  const costsIn = (store) =>
    Object.fromEntries(
      store.all('SELECT rule, core_ms FROM findings WHERE core_ms NOT NULL').map(Object.values),
    );

  test('has the totals of the SQL views, and no held time', () => {
    const store = releasedWith();
    expectTotalsOfTheViews(store);
    expect(read(store)).toMatchObject({
      heldCoreMs: null,
      wastedCoreMs: 2508,
      wastedOfHeldCoreMs: 0,
      failedRuns: 1,
    });
    expect(read(store).failingJobs.shown[0].latest.failure.cause).toBe('result-too-large');
    expect(overviewPage(read(store), new Links('./'))).toContain('Held is unknown');
  });

  test.each([
    ['two findings share a stage', [HALF_THE_STAGE], { 'slow-udf': 7988, 'row-skew': 1254 }],
    [
      'they are in different stages',
      [{ rule: 'spill', stage: 2, coreMs: 900, wallMs: 300 }],
      { spill: 900, 'row-skew': 2508 },
    ],
    [
      'a regression has a cause',
      [{ rule: 'regression', coreMs: 9000, wallMs: 9000 }],
      { regression: 9000 - 2508, 'row-skew': 2508 },
    ],
    [
      'one finding covers all the stages',
      [{ rule: 'duplicate-plan', stage: 2, coreMs: 19_547, wallMs: 10_636 }],
      { 'duplicate-plan': 19_547, 'row-skew': 0 },
    ],
  ])('counts each time once where %s', (_, others, costs) => {
    const store = releasedWith(...others);
    const rules = read(store, { list: 'rules' }).rules.shown.filter(({ rule }) => rule in costs);
    expect(Object.fromEntries(rules.map(({ rule, wastedCoreMs }) => [rule, wastedCoreMs]))).toEqual(costs);
    const [hours] = store.column('SELECT sum(wasted_core_hours) FROM run_costs');
    for (const coreMs of [read(store).wastedCoreMs, hours * HOUR_MS])
      expect(coreMs).toBeCloseTo(sum(Object.values(costs)));
    const [job] = read(store).jobs.shown;
    expect(job.latest).toMatchObject({ wastedCoreMs: job.wastedCoreMs, wastedWallMs: job.wastedWallMs });
    expect(job.wastedWallMs).toBeLessThanOrEqual(job.latest.durationMs);
  });

  test('keeps each finding as it was stored', () => {
    expect(costsIn(releasedWith(HALF_THE_STAGE))).toEqual({ 'slow-udf': 7988, 'row-skew': 2508 });
  });

  test('has its old costs replaced when a run gets a ledger, so that no new finding claims their time again', () => {
    const store = releasedWith(HALF_THE_STAGE);
    const run = store.get(
      "SELECT run, run_id AS runId, app_id AS appId FROM sw_runs WHERE job = 'giant-row'",
    );
    markStale({ store, run: run.run }, APPLICATION_SCOPE);
    new Pipeline(
      store,
      terminalChannel(() => {}),
    ).review({ ...run, backfill: true });
    expect(Object.keys(costsIn(store))).toContain('row-skew');
    expect(Object.keys(costsIn(store))).not.toContain('slow-udf');
    expectTotalsOfTheViews(store);
    expect(read(store).wastedOfHeldCoreMs).toBeLessThan(read(store).heldCoreMs);
  });
});
