import { expect, test } from 'vitest';
import { diffPlans } from '../../src/report/plan-diff.js';

test('a new operator is the only change, though it moves and renumbers those below it', () => {
  const before = 'Sort [k#1L]\n  Exchange hashpartitioning(k#1L, 8), [plan_id=7]\n';
  const after =
    'Sort [k#9L]\n  AQEShuffleRead coalesced\n    Exchange hashpartitioning(k#9L, 8), [plan_id=31]\n';
  expect(diffPlans(before, after).map(({ change }) => change)).toEqual(['same', 'added', 'same']);
  expect(diffPlans(after, before)[1]).toMatchObject({
    change: 'removed',
    before: { depth: 1, name: 'AQEShuffleRead', rest: ' coalesced' },
  });
});

test('plans with thousands of changes keep all their lines', () => {
  const plan = (name) => Array.from({ length: 1100 }, (_, i) => `${name} ${i}`).join('\n');
  const lines = diffPlans(plan('Filter'), plan('Project'));
  expect(lines.flatMap((line) => line.before?.identity ?? []).join('\n')).toBe(plan('Filter'));
  expect(lines.flatMap((line) => line.after?.identity ?? []).join('\n')).toBe(plan('Project'));
});
