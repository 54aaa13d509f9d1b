import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchOf } from '../../src/engine/columns/builder.js';
import { BIGINT, STRING } from '../../src/engine/data-type.js';
import { keyTableFor } from '../../src/engine/operators/key-tables/choose-key-table.js';
import { RankTable } from '../../src/engine/operators/key-tables/rank-table.js';

const SEEDED = { seed: 1, numRuns: 60 };
const near = (centre: bigint) => fc.bigInt(centre - 300n, centre + 300n);
const long = fc.option(fc.oneof(near(0n), near(2n ** 32n), near(-(2n ** 53n)), near(2n ** 63n - 301n)));
const many = (item) => fc.array(item, { maxLength: 1500, size: 'max' });

test.each([
  ['one integer', [BIGINT], fc.tuple(long)],
  ['several columns', [BIGINT, STRING], fc.tuple(long, fc.constantFrom(null, '', 'a', 'é'))],
])('a table of %s gives equal keys one number, and unknown keys none', (_, types, key) => {
  fc.assert(
    fc.property(many(key), many(key), (added, sought) => {
      const table = keyTableFor(types);
      const numbers = table.lookUp(batchOf(types, added), true);
      const text = (row) => row.map(String).join();
      const numberOf = new Map(added.map((row, i) => [text(row), numbers[i]]));
      expect([table.size, new Set(numbers).size]).toEqual([numberOf.size, numberOf.size]);
      const rows = [...added, ...sought];
      expect([...table.lookUp(batchOf(types, rows), false)]).toEqual(
        rows.map((row) => numberOf.get(text(row)) ?? -1),
      );
    }),
    SEEDED,
  );
});

const longs = (values) =>
  batchOf(
    [BIGINT],
    values.map((value) => [value]),
  ).columns[0];

test('ids that lie close together are numbered by their rank', () => {
  fc.assert(
    fc.property(many(near(2n ** 32n)), many(long), (ids, sought) => {
      const ranked = [...new Set([2n ** 32n, ...ids])].sort();
      const table = RankTable.of(longs([null, 2n ** 32n, ...ids]));
      expect([...table.lookUp(longs(sought))]).toEqual(sought.map((id) => ranked.indexOf(id)));
    }),
    SEEDED,
  );
});

test('ids that lie far apart, or that a double cannot tell apart, are not ranked', () => {
  expect(RankTable.of(longs([0n, 2n ** 40n]))).toBeUndefined();
  expect(RankTable.of(longs([2n ** 53n, 2n ** 53n + 1n]))).toBeUndefined();
});
