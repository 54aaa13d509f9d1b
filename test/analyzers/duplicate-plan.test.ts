import { describe, expect, test } from 'vitest';
import { duplicatePlan } from '../../src/analyzers/rules/planning/duplicate-plan.js';
import { editingTasks, replacingText } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';
import { judge, op, query, tasks } from '../support/facts.js';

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

describe('a stage that moved as much data as a stage of an earlier query', () => {
  const totalsOf = (details: string) => op.aggregate({}, op.fileScan({ details }));

  test.each([
    ['repeats it if both read the same files', 'orders', {}, 1],
    ['is healthy if it reads other files', 'returns', {}, 0],
    ['is healthy if it is quick', 'orders', { ms: 100 }, 0],
    ['is healthy if it writes the rows', 'orders', { outputRecords: 10 }, 0],
  ])('%s', (_, files, task, count) => {
    const [earlierPlan, plan] = [totalsOf('orders'), totalsOf(files)];
    const [earlier] = query({ plan: earlierPlan, stages: [{ runs: earlierPlan }] }).stages;
    const facts = query({
      id: 1,
      plan,
      stages: [{ id: 7, runs: plan, tasks: tasks(4, task) }],
      lookalikesOf: () => [{ ...earlier, query: 0 }],
    });
    expect(judge(duplicatePlan, facts).findings).toHaveLength(count);
  });
});
