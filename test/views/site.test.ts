/** Follows every link from the overview, as a reader could. */
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../src/history/store.js';
import { reportPage } from '../../src/report/html/pages/report.js';
import { readRunReport } from '../../src/views/run-page/report.js';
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
import { analyzeEvents, eventsIn, eventsOf, newPipeline } from '../support/corpus.js';
import { pruneLater } from '../support/pruning.js';
import { rerun } from '../support/runs.js';
import { contentOf, crawl, idsIn, linksIn } from '../support/site.js';
import { copyOfFixture } from '../support/stored-histories.js';

const SCHEMAS = [
  [/^\/api\/jobs$/, OVERVIEW],
  [/^\/api\/job$/, JOB_PAGE],
  [/^\/api\/diff$/, SIDE_BY_SIDE],
  [/\/failures$/, FAILURES_PAGE],
  [/\/findings$/, PROBLEM_LIST],
  [/\/findings\//, PROBLEM_PAGE],
  [/\/queries$/, QUERY_LIST],
  [/\/queries\//, QUERY_PAGE],
  [/\/stages$/, STAGE_LIST],
  [/\/stages\//, STAGE_PAGE],
  [/\/executors$/, EXECUTOR_LIST],
  [/\/executors\//, EXECUTOR_PAGE],
  [/^\/api\/runs\//, RUN_PAGE],
] as const;

const field = (name: string) =>
  eventsIn(fileURLToPath(new URL(`../fixtures/field/${name}.zstd`, import.meta.url)));

function historyOf(logs) {
  const pipeline = newPipeline();
  for (const events of logs) analyzeEvents(events, pipeline);
  return pipeline.store;
}

function expectSound(markup: string, address: string) {
  expect(
    contentOf(markup).match(/.{0,80}(NaN|Infinity|undefined|\bnull\b(?=<)|\[object|(width|height)="-)/)?.[0],
    address,
  ).toBeUndefined();
  const ids = idsIn(markup);
  expect(
    ids.filter((id, index) => ids.indexOf(id) !== index),
    address,
  ).toEqual([]);
  const lost = linksIn(markup).filter(
    (link) => link.startsWith('#') && link !== '#top' && !ids.includes(link.slice(1)),
  );
  expect(lost, address).toEqual([]);
}

async function expectAllToBeSound(store: Store) {
  const pages = await crawl(store);
  for (const [address, { status, body }] of pages) {
    expect(status, address).toBe(200);
    const [path] = address.split('?');
    const schema = path.startsWith('/api/') && SCHEMAS.find(([pattern]) => pattern.test(path))[1];
    if (schema) expect(schema.safeParse(JSON.parse(body)).error?.issues ?? [], address).toEqual([]);
    else expectSound(body, address);
  }
  for (const run of store.column<number>('SELECT run FROM sw_runs')) {
    const report = reportPage(readRunReport({ store, run }));
    expectSound(report, `the report of run ${run}`);
    expect(linksIn(report).filter((link) => !link.startsWith('#'))).toEqual([]);
  }
  return pages;
}

test('every query, stage and executor of a cluster that lost one can be reached, before and after pruning', async () => {
  const store = historyOf([
    rerun(await field('incidents-4.1/executor-killed'), { job: 'orders', at: '2026-03-01' }),
    rerun(await field('failures-4.1/fetch-fails-after-heap'), { job: 'orders', at: '2026-03-02' }),
  ]);
  const addresses = store.column<string>(
    `SELECT '/runs/' || run_id || '/queries/' || query_id FROM queries
     UNION SELECT '/runs/' || run_id || '/stages/' || stage_id FROM stages
     UNION SELECT '/runs/' || run_id || '/executors/' || executor_id FROM executors
     UNION SELECT '/runs/' || run_id || '/findings/' || fingerprint FROM findings WHERE rule = 'job-failure'`,
  );
  expect([...(await expectAllToBeSound(store)).keys()]).toEqual(expect.arrayContaining(addresses));
  await pruneLater(store, 15);
  expect([...(await expectAllToBeSound(store)).keys()]).toEqual(expect.arrayContaining(addresses));
});

test.each([
  'broadcast-failed-timeout',
  'failure-out-of-memory',
  'plan-dynamic-pruning',
  'streaming-aggregate',
  'task-retries',
])('every page of %s is sound, wherever its log begins or ends', async (name) => {
  const events = await eventsOf(name);
  const middle = Math.floor(events.length / 2);
  for (const part of [events, events.slice(0, middle), events.slice(middle)])
    expect((await expectAllToBeSound(historyOf([part]))).size).toBeGreaterThan(10);
});

test('every page of a history that the last release wrote is sound', async () => {
  const store = Store.open(copyOfFixture('format-8.db.zstd'));
  onTestFinished(() => store.close());
  expect((await expectAllToBeSound(store)).size).toBeGreaterThan(50);
});
