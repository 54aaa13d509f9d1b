import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { liveBatches } from '../../bench/growth.js';
import { formatMs } from '../../src/base/format.js';
import { sum } from '../../src/base/statistics.js';
import { DAY_MS } from '../../src/base/time-spans.js';
import { openFindings } from '../../src/history/runs/findings.js';
import { talliesOf } from '../../src/history/runs/problems.js';
import { Store } from '../../src/history/store.js';
import { batchesOf } from '../../src/listener/envelope.js';
import { tallyFindings, wasteOfRun } from '../../src/model/findings/cost.js';
import { renderRun } from '../../src/report/terminal/run.js';
import { readJobPage } from '../../src/views/jobs/job.js';
import { readOverview } from '../../src/views/overview/overview.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { readRunSummary } from '../../src/views/runs/summary.js';
import { scenario, textOf } from '../alerts/scenario.js';
import { eventsIn } from '../support/corpus.js';
import { htmlOf } from '../support/site.js';
import { copyOfFixture } from '../support/stored-histories.js';

const REPEATED = fileURLToPath(
  new URL('../fixtures/field/pipelines/computed-four-times.zstd', import.meta.url),
);

const overviewOf = (store) => readOverview(store, { days: 'all', search: '', page: 1 }, Date.now() + DAY_MS);

test('the terminal, JSON, Slack, the pages and the SQL views agree on what a problem and its run cost', async () => {
  const { pipeline, slack, store } = await scenario();
  const events = [...liveBatches((await eventsIn(REPEATED)).map((event) => JSON.stringify(event)))].flat();
  pipeline.ingest(batchesOf(events, false));
  const run = readRunSummary(locateRun(store, events[0].runId));
  await pipeline.alerts.drain();

  const { findings } = JSON.parse(JSON.stringify(run));
  const wasteOf = (some) => ({
    wastedWallMs: sum(some.map(({ cost }) => cost.wallMs)),
    wastedCoreMs: sum(some.map(({ cost }) => cost.coreMs)),
  });
  const repeats = findings.filter(({ rule }) => rule === 'duplicate-plan');
  expect(repeats).toHaveLength(3);
  const { wastedWallMs, wastedCoreMs } = wasteOf(repeats);
  expect(wastedWallMs).toBeGreaterThan(0);

  const page = readRunPage(locateRun(store, run.runId));
  for (const text of [renderRun(run), textOf(slack.messages[0]), htmlOf(page)])
    expect(text).toContain(
      `${formatMs(wastedWallMs)} of wall-clock time and ${formatMs(wastedCoreMs)} of core time`,
    );

  const IN_SQL = 'SELECT sum(wall_ms) AS wastedWallMs, sum(core_ms) AS wastedCoreMs FROM findings';
  const overview = overviewOf(store);
  const [job] = overview.jobs.shown;
  const ofProblem = [
    job.latest.findings.find(({ rule }) => rule === 'duplicate-plan'),
    readJobPage(store, run.job, 1).problems.shown.find(({ rule }) => rule === 'duplicate-plan'),
    store.get(`${IN_SQL} WHERE rule = 'duplicate-plan'`),
  ];
  for (const waste of ofProblem) expect(waste).toMatchObject(wasteOf(repeats));
  for (const waste of [page, overview, job, job.latest, store.get(IN_SQL)])
    expect(waste).toMatchObject(wasteOf(findings));
});

test('an upgraded history holds the sums that its findings give', () => {
  const store = Store.open(copyOfFixture('format-8.db.zstd'));
  const wasteByJob = new Map();
  for (const { run, job } of store.all('SELECT run, job FROM sw_runs')) {
    const stored = { store, run };
    const tallies = tallyFindings(openFindings(stored));
    expect(talliesOf(stored)).toEqual(tallies);
    wasteByJob.set(job, (wasteByJob.get(job) ?? 0) + wasteOfRun(tallies).wastedCoreMs);
  }
  expect(sum([...wasteByJob.values()])).toBeGreaterThan(0);
  expect(new Map(overviewOf(store).jobs.shown.map((job) => [job.job, job.wastedCoreMs]))).toEqual(wasteByJob);
  store.close();
});
