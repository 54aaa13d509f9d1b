import { expect, test } from 'vitest';
import { splitByTarget } from '../../src/spark/aqe/skew-split.js';

const startsOf = (blocks: number[]) => splitByTarget(blocks, 100).map(({ start }) => start);

test.each([
  ['a piece closes before the block that would overfill it', [60, 30, 70, 90], [0, 2, 3]],
  ['a small last piece joins the one before', [60, 30, 70, 90, 15], [0, 2, 3]],
  ['two pieces that barely pass the target together stay together', [55, 55], [0]],
  ['one mapper cannot be cut', [0, 900, 0], [0]],
])('%s', (_, blocks, starts) => {
  expect(startsOf(blocks)).toEqual(starts);
});
