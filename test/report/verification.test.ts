import { expect, test } from 'vitest';
import { renderVerification } from '../../src/report/terminal/verification.js';

function conclusion(speed: string, beforeMs: number, afterMs: number) {
  const sizes = { tasks: 1, largestTaskBytes: 1, inputBytes: 1, shuffleBytes: 1, spillBytes: 0 };
  const measures = (ms) => ({ ...sizes, timesMs: [ms, ms, ms], plans: [], readersChecked: 0, error: null });
  const text = renderVerification({
    ...{ job: 'orders', engine: 'bundled', settings: {}, rewrite: 'fixed.sql', passed: true, speed },
    ...{ faults: [], findings: [], results: [], effects: [], notes: [] },
    before: measures(beforeMs),
    after: measures(afterMs),
  });
  return text.split('\n').at(-1);
}

test('the change in speed is a ratio of the median times', () => {
  expect(conclusion('faster', 300, 100)).toMatch(/is 3× as fast\.$/);
  expect(conclusion('slower', 100, 250)).toMatch(/takes 2.5× as long\.$/);
});

test('no ratio is given against a median time of zero', () => {
  expect(conclusion('faster', 300, 0)).toMatch(/is faster\.$/);
  expect(conclusion('slower', 0, 300)).toMatch(/is slower\.$/);
});
