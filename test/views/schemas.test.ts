/** The schemas refuse unknown fields, so these tests fail if a view gains a field that is not documented. */
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../src/history/store.js';
import { readJobPage } from '../../src/views/jobs/job.js';
import { readOverview } from '../../src/views/overview/overview.js';
import { readRunPage } from '../../src/views/run-page/run-page.js';
import { readRunComparison } from '../../src/views/runs/comparison.js';
import { readRunDetails } from '../../src/views/runs/details.js';
import { readRunList } from '../../src/views/runs/list.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { readSimulation } from '../../src/views/runs/simulation.js';
import { RUN_COMPARISON } from '../../src/views/schemas/comparison.js';
import { FAILURES_PAGE } from '../../src/views/schemas/failures.js';
import { JOB_PAGE } from '../../src/views/schemas/pages/jobs.js';
import { OVERVIEW } from '../../src/views/schemas/pages/overview.js';
import {
  EXECUTOR_LIST,
  PROBLEM_LIST,
  QUERY_LIST,
  STAGE_LIST,
} from '../../src/views/schemas/pages/run-lists.js';
import { RUN_PAGE } from '../../src/views/schemas/pages/run-page.js';
import {
  EXECUTOR_PAGE,
  PROBLEM_PAGE,
  QUERY_PAGE,
  STAGE_PAGE,
} from '../../src/views/schemas/pages/run-parts.js';
import { SIDE_BY_SIDE } from '../../src/views/schemas/pages/side-by-side.js';
import { RUN_DETAILS } from '../../src/views/schemas/run-details.js';
import { RUN_LIST } from '../../src/views/schemas/run.js';
import { SAVINGS } from '../../src/views/schemas/savings.js';
import { ACTIVE_SILENCES, QUARANTINE } from '../../src/views/schemas/service.js';
import { SIMULATION } from '../../src/views/schemas/simulation.js';
import { readActiveSilences, readQuarantine } from '../../src/views/service.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { copyOfFixture } from '../support/stored-histories.js';
import { jsonReference } from './json-reference.js';

function expectToMatch(schema, view) {
  const { error } = schema.safeParse(JSON.parse(JSON.stringify(view)));
  expect(error?.issues ?? []).toEqual([]);
}

function expectAllViewsToMatch(store: Store) {
  const applications = [...readRunList(store, 100)];
  expect(applications).not.toEqual([]);
  expectToMatch(RUN_LIST, { applications });
  expectToMatch(OVERVIEW, readOverview(store, { days: 'all', search: '', page: 1 }, Date.now()));
  for (const { runId, job } of applications) {
    const run = locateRun(store, runId);
    expectToMatch(RUN_DETAILS, readRunDetails(run, 20));
    expectToMatch(RUN_COMPARISON, readRunComparison(locateRun(store, applications[0].runId), run));
    expectToMatch(SIMULATION, readSimulation(run));
    expectToMatch(RUN_PAGE, readRunPage(run));
    expectToMatch(JOB_PAGE, readJobPage(store, job, 1));
  }
}

test.each(['broadcast-failed-timeout', 'row-giant-string', 'skew-below-threshold', 'streaming-aggregate'])(
  'every view of %s matches its schema, also with only one half of the log',
  async (name) => {
    const events = await eventsOf(name);
    const middle = Math.floor(events.length / 2);
    for (const part of [events, events.slice(0, middle), events.slice(middle)]) {
      const pipeline = newPipeline();
      analyzeEvents(part, pipeline);
      expectAllViewsToMatch(pipeline.store);
    }
  },
);

test('every view of a history that the last release wrote matches its schema', () => {
  const store = Store.open(copyOfFixture('format-8.db.zstd'));
  onTestFinished(() => store.close());
  expectAllViewsToMatch(store);

  const [quarantine, active] = [readQuarantine(store, 10), readActiveSilences(store, 0)];
  expect([quarantine.quarantined.length, active.silences.length]).not.toContain(0);
  expectToMatch(QUARANTINE, quarantine);
  expectToMatch(ACTIVE_SILENCES, active);
});

test('docs/json.md describes every field of every view', async () => {
  const path = fileURLToPath(new URL('../../docs/json.md', import.meta.url));
  const views = [
    RUN_LIST,
    RUN_DETAILS,
    RUN_COMPARISON,
    SIMULATION,
    OVERVIEW,
    JOB_PAGE,
    RUN_PAGE,
    FAILURES_PAGE,
    PROBLEM_LIST,
    PROBLEM_PAGE,
    QUERY_LIST,
    QUERY_PAGE,
    STAGE_LIST,
    STAGE_PAGE,
    EXECUTOR_LIST,
    EXECUTOR_PAGE,
    SIDE_BY_SIDE,
    SAVINGS,
    QUARANTINE,
    ACTIVE_SILENCES,
  ];
  await expect(await jsonReference(views, path)).toMatchFileSnapshot(path);
});
