import { expect, test } from 'vitest';
import { editingTasks } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';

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
  const sickHost = editingTasks(0, (metrics, info) => {
    if (!isSlow(metrics) && info.Index > 2) return;
    info.Host = 'node-7';
    info['Finish Time'] += 2000;
  });
  expect(await stragglersWith(sickHost)).toMatchObject([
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

test('a slow task that ends with the others holds nothing up', async () => {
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
