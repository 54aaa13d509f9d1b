import { expect, test } from 'vitest';
import { ratio } from '../../src/base/statistics.js';

test('a ratio is absent where its base is zero or either side was not measured', () => {
  expect([ratio(6, 4), ratio(1, 0.25), ratio(0, 4)]).toEqual([1.5, 4, 0]);
  for (const absent of [ratio(6, 0), ratio(0, 0), ratio(undefined, 4), ratio(6, undefined)])
    expect(absent).toBeUndefined();
});
