import { expect, test } from 'vitest';
import { editingTasks, replacingText } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';

const duplicatesWith = (...changes) => findingsOf('duplicate-plan', 'duplicate-plan', { changes });

test('the second computation is the finding, and points at the first', async () => {
  expect(await duplicatesWith()).toMatchObject([
    { query: 15, stage: 6, summary: expect.stringContaining('query 14 computes in stage 0') },
  ]);
});

test('the same plan on other data is no duplicate', async () => {
  expect(
    await duplicatesWith(editingTasks(6, (metrics) => metrics['Input Metrics']['Records Read']++)),
  ).toEqual([]);
});

test('another plan on as much data is no duplicate', async () => {
  expect(
    await duplicatesWith(replacingText('cast(id#450L as string), 200', 'cast(id#450L as string), 201')),
  ).toEqual([]);
});

test('plans that compare a secret are no duplicates, since the secrets may differ', async () => {
  const comparing = (column: string) =>
    replacingText(/cast\(id(#\d+L) as string\), 200/g, `cast((${column}$1 = 4711) as string), 200`);
  expect(await duplicatesWith(comparing('pin'))).toHaveLength(1);
  expect(await duplicatesWith(comparing('pin_secret'))).toEqual([]);
});
