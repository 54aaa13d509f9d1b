import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MIB } from '../../src/base/byte-size.js';
import { coalesceReducers, coalesceTarget, wantedPartitions } from '../../src/spark/aqe/coalesce.js';
import { MIN_PARTITION_NUM, PARALLELISM_FIRST } from '../../src/spark/settings/conf.js';
import { Settings } from '../../src/spark/settings/settings.js';
import { LATEST_SPARK } from '../../src/spark/settings/version.js';

const defaults = new Settings(LATEST_SPARK);

test.each([
  ['neighbours merge while they fit the target', [60, 40, 50, 50], '0-2 2-4'],
  ['a partition above the target is never split', [500, 500], '0-1 1-2'],
  ['a small last range joins the one before', [60, 30, 50, 95, 10], '0-2 2-3 3-5'],
  ['a small range joins the smaller neighbour, before it', [95, 10, 99], '0-2 2-3'],
  ['a small range joins the smaller neighbour, after it', [99, 10, 95], '0-1 1-3'],
  ['a small first range joins the next', [10, 95, 50], '0-2 2-3'],
  ['an empty shuffle is one range', [0, 0, 0], '0-3'],
])('%s', (_, sizes, expected) => {
  expect(
    coalesceReducers(sizes, 100, 20)
      .map(({ start, end }) => `${start}-${end}`)
      .join(' '),
  ).toBe(expected);
});

test('every reducer that holds data is in exactly one range, in order', () => {
  const sizes = fc.array(fc.oneof(fc.constant(0), fc.nat(150)), { minLength: 1 });
  const property = fc.property(
    sizes,
    fc.integer({ min: 1, max: 200 }),
    fc.nat(50),
    (reducers, target, minSize) => {
      const all = [...reducers.keys()];
      const covered = coalesceReducers(reducers, target, minSize).flatMap(({ start, end }) =>
        all.slice(start, end),
      );
      expect(covered.filter((i) => reducers[i])).toEqual(all.filter((i) => reducers[i]));
    },
  );
  fc.assert(property, { seed: 1 });
});

test('the target is an even share, held between the minimum and the advisory size', () => {
  expect([1, 80, 8000].map((mib) => coalesceTarget(defaults, mib * MIB, 8) / MIB)).toEqual([1, 10, 64]);
});

test('minPartitionNum outranks parallelism, which counts only while it comes first', () => {
  expect(wantedPartitions(defaults, 8)).toBe(8);
  expect(wantedPartitions(defaults.with({ [PARALLELISM_FIRST.key]: 'false' }), 8)).toBe(1);
  expect(wantedPartitions(defaults.with({ [MIN_PARTITION_NUM.key]: '3' }), 8)).toBe(3);
});
