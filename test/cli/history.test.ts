import { describe, expect, test } from 'vitest';
import { DAY_MS, parseTime } from '../../src/base/time-spans.js';
import { readRunList } from '../../src/views/runs/list.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { cliWith, rerun } from '../support/runs.js';
import { SERIES } from '../support/series.js';

const [healthy, tinyTasks, failed] = await Promise.all(
  ['lab-coalesce', 'lab-no-coalesce', 'failure-result-size'].map((name) => eventsOf(name)),
);
const LOGS = [
  rerun(tinyTasks, { job: 'orders-eu', at: '2020-03-02' }),
  rerun(healthy, { job: 'orders-us', at: '2020-03-01' }),
  rerun(failed, { job: 'stock[1]?', at: '2020-03-03' }),
  rerun(healthy, { job: 'today', at: Date.now() - DAY_MS / 2 }),
];

describe('filters', () => {
  const pipeline = newPipeline();
  for (const events of LOGS) analyzeEvents(events, pipeline);

  test.each([
    [{}, ['today', 'stock[1]?', 'orders-eu', 'orders-us']],
    [{ job: 'orders-*' }, ['orders-eu', 'orders-us']],
    [{ job: 'orders' }, []],
    [{ job: 'stock[1]?' }, ['stock[1]?']],
    [{ job: 'toda?' }, []],
    [{ rule: 'coalesce-ineffective' }, ['orders-eu']],
    [{ severity: 'warning' }, ['stock[1]?', 'orders-eu']],
    [{ severity: 'critical' }, ['stock[1]?']],
    [{ rule: 'coalesce-ineffective', severity: 'critical' }, []],
    [{ since: Date.parse('2020-03-02'), until: Date.parse('2020-03-03') }, ['orders-eu']],
    [{ job: '*-us', severity: 'info' }, []],
  ])('%j leave %j', (filter, jobs) => {
    expect([...readRunList(pipeline.store, 20, filter)].map(({ job }) => job)).toEqual(jobs);
  });

  test('apply before the limit', () => {
    expect([...readRunList(pipeline.store, 1, { job: 'orders-*' })]).toMatchObject([{ job: 'orders-eu' }]);
  });
});

test.each([
  ['2020-03-02', '2020-03-02T00:00Z'],
  ['2020-03-02 08:30', '2020-03-02T08:30Z'],
  ['2020-03-02T08:30:15.5+02:00', '2020-03-02T06:30:15.500Z'],
  ['2020-02-30', undefined],
  ['2020-13-01', undefined],
  ['2020-03-02T25:00', undefined],
  ['Tuesday', undefined],
])('the time %s is read as %s', (text, time) => {
  expect(parseTime(text)).toBe(time && Date.parse(time));
});

test('history takes ages and dates, says when nothing matches, and refuses a bad time or a filter on one run', async () => {
  const cli = cliWith(LOGS);
  expect((await cli.json(['history', '--since', '1d'])).applications).toMatchObject([{ job: 'today' }]);
  expect(await cli.run(['history', '--until', '2020-03-02', '--rule', 'spill'])).toMatchObject({
    status: 0,
    stdout: 'No run matches.\n',
  });
  expect(await cli.run(['history', '--since', 'soon'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('7d'),
  });
  expect(await cli.run(['history', cli.runs[0].runId, '--job', 'x'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--job filters the list'),
  });
});

test('one run is shown with its findings, its longest queries, their joins and stages, and its settings', async () => {
  const cli = cliWith([SERIES.at(-1)]);
  const [run] = cli.runs;
  const { stdout } = await cli.run(['history', run.runId]);
  expect(stdout).toMatch(/missed-broadcast[^]*Query 32[^]*Query 35[^]*spark.driver.memory +4g[^]*Alerts/);
  expect(stdout).toContain(
    'Inner join on customer_id, sort-merge: default.orders (16,000,000 rows, 366 MiB)',
  );
  expect(stdout).toMatch(/6 +shuffle, from orders and customers +coalesced +3 +13.2 s/);
  expect(await cli.json(['history', run.id, '--limit', '1'])).toMatchObject({
    applications: [run],
    queries: [{ id: 35, ms: 21_347, inputRecords: 17_100_000, stages: { length: 4 } }],
    omittedQueries: 2,
  });
});
