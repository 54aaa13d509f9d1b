import { expect, test } from 'vitest';
import { straggler } from '../../src/analyzers/rules/skew/straggler.js';
import { editingTasks } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';
import { judge, query, tasks } from '../support/facts.js';

const stragglersWith = (...changes) => findingsOf('straggler', 'straggler-wait', { changes });
const isSlow = (metrics) => metrics['Executor Run Time'] > 10_000;
const slowTask = (edit) => editingTasks(0, (metrics, info) => isSlow(metrics) && edit(metrics, info));

test.each([
  ['fetch-wait', (metrics) => (metrics['Shuffle Read Metrics']['Fetch Wait Time'] = 11_000)],
  ['cpu', (metrics) => (metrics['Executor CPU Time'] = 11e9)],
])('time spent on %s is named as the cause', async (cause, edit) => {
  expect(await stragglersWith(slowTask(edit))).toMatchObject([{ cause, remedy: { forms: null } }]);
});

test('a host whose other tasks are slow too gets speculation, which SET cannot turn on', async () => {
  const slowHost = editingTasks(0, (metrics, info) => {
    if (!isSlow(metrics) && info.Index > 2) return;
    info.Host = 'node-7';
    info['Finish Time'] += 2000;
  });
  expect(await stragglersWith(slowHost)).toMatchObject([
    {
      cause: 'host',
      summary: expect.stringContaining('node-7'),
      remedy: { settings: { 'spark.speculation': 'true' }, forms: { sql: null } },
    },
  ]);
});

test('a slow task with more data is no straggler', async () => {
  expect(
    await stragglersWith(slowTask((metrics) => (metrics['Input Metrics']['Records Read'] *= 10))),
  ).toEqual([]);
});

test('a slow task that ends with the others is no straggler', async () => {
  const early = slowTask((_, info) => {
    info['Launch Time'] -= 12_000;
    info['Finish Time'] -= 12_000;
  });
  expect(await stragglersWith(early)).toEqual([]);
});

test('a key that multiplies rows is placed at its join', async () => {
  expect(await findingsOf('straggler', 'straggler-multiplying-join')).toMatchObject([
    {
      cause: 'cpu',
      place: { node: 'SortMergeJoin', keys: ['k'] },
      summary: expect.stringContaining('join on k'),
    },
  ]);
});

const stragglersAmong = (...groups) =>
  judge(straggler, query({ stages: [{ tasks: groups.flat() }] })).findings;

test.each([
  ['collects garbage', { ms: 20_000, gcMs: 15_000 }, ['gc']],
  ['computes', { ms: 20_000 }, ['cpu']],
  ['does nothing that Spark measures', { ms: 20_000, cpuMs: 500 }, ['unknown']],
  ['ends only four seconds after the others', { ms: 5000 }, []],
])('among tasks of one second, a slow task that %s', (_, slow, causes) => {
  expect(stragglersAmong(tasks(9), tasks(1, slow)).map(({ cause }) => cause)).toEqual(causes);
});

test('medians of zero give no ratio, and do not make the host look slow', () => {
  const instant = [tasks(5, { ms: 0 }), tasks(4, { ms: 0, host: 'other' })];
  const [{ cause, summary }] = stragglersAmong(...instant, tasks(1, { ms: 20_000 }));
  expect(cause).toBe('cpu');
  expect(summary).toContain('took 20 s, while the median task took less than a millisecond');
});

test('without CPU times, a slow task is not said to have been waiting', () => {
  const [{ cause, summary, evidence }] = stragglersAmong(
    tasks(9, { cpuMs: undefined }),
    tasks(1, { ms: 20_000, cpuMs: undefined }),
  );
  expect([cause, evidence.cpuMs]).toEqual(['unknown', undefined]);
  expect(summary).toContain('may have been computing or waiting');
});
