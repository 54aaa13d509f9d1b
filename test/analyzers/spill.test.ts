import { expect, test } from 'vitest';
import { editingTasks, replacingText } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';

const spillsWith = (...changes) => findingsOf('spill', 'spill-too-few-partitions', { changes });
const spilling = (stage: number) =>
  editingTasks(stage, (metrics) =>
    Object.assign(metrics, { 'Disk Bytes Spilled': 2 ** 27, 'Memory Bytes Spilled': 2 ** 28 }),
  );

test('more partitions come with an advisory size at which AQE keeps them', async () => {
  const [{ place, remedy }] = await spillsWith();
  expect([place.node, remedy.settings, remedy.prediction]).toEqual([
    'Sort',
    { 'spark.sql.shuffle.partitions': '18', 'spark.sql.adaptive.advisoryPartitionSizeInBytes': '11m' },
    '2 tasks become about 18.',
  ]);
});

test('a fixed count is raised in the code', async () => {
  expect(await spillsWith(replacingText('2), ENSURE_REQUIREMENTS', '2), REPARTITION_BY_NUM'))).toMatchObject([
    {
      cause: 'explicit-repartition',
      remedy: { forms: null, code: expect.stringContaining('REPARTITION(18, k)') },
    },
  ]);
});

test('tasks that AQE merged get a smaller advisory size', async () => {
  const [{ cause, remedy }] = await findingsOf('spill', 'skew-uniform', { changes: [spilling(4)] });
  expect([cause, Object.keys(remedy.settings)]).toEqual([
    'advisory-too-large',
    expect.arrayContaining(['spark.sql.adaptive.advisoryPartitionSizeInBytes']),
  ]);
});

test('a scan that spills is given smaller splits', async () => {
  const [{ cause, remedy }] = await findingsOf('spill', 'scan-unpruned', { changes: [spilling(6)] });
  expect([cause, Object.keys(remedy.settings)]).toEqual([
    'large-splits',
    ['spark.sql.files.maxPartitionBytes'],
  ]);
});

test('the spill of a skewed stage is left to the skew rule', async () => {
  expect(await findingsOf('spill', 'skew-below-threshold', { changes: [spilling(4)] })).toEqual([]);
});
