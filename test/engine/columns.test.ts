import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchOf } from '../../src/engine/columns/builder.js';
import { compareValues } from '../../src/engine/columns/compare.js';
import { concatenate, takeRows } from '../../src/engine/columns/gather.js';
import { sortRows } from '../../src/engine/columns/sort-rows.js';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  type DataType,
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  SMALLINT,
  STRING,
  structOf,
  type Value,
} from '../../src/engine/data-type.js';
import { keyTableFor } from '../../src/engine/operators/key-tables/choose-key-table.js';
import { Meter } from '../../src/engine/operators/memory/meter.js';
import { readSegments, segmentsOf, writeMapOutput } from '../../src/engine/shuffle/map-output.js';
import { scratchFolder } from '../support/scratch.js';
import { batchesOf, rowsIn } from './operator-rig.js';

const nullable = (values: fc.Arbitrary<Value>) => fc.option(values, { freq: 6 });
const tuple = (...parts: fc.Arbitrary<Value>[]) => fc.tuple(...parts).map((values) => [...values]);
const signed = (bits: bigint) => fc.bigInt(-(2n ** bits), 2n ** bits - 1n);
const text = (maxLength: number) =>
  fc.string({ unit: fc.constantFrom('a', 'b', '\0', 'é', '😀', '\uffff'), maxLength, size: 'max' });
const wide = fc.oneof(signed(8n), signed(48n), signed(64n), signed(120n));

const KINDS: [DataType, fc.Arbitrary<Value>][] = [
  [BOOLEAN, fc.boolean()],
  [SMALLINT, fc.integer({ min: -3, max: 3 })],
  [INT, fc.integer()],
  [BIGINT, fc.oneof(signed(2n), signed(63n))],
  [FLOAT, fc.float()],
  [DOUBLE, fc.oneof(fc.double(), fc.constantFrom(0, -0, NaN, Infinity, -Infinity))],
  [decimalOf(38, 2), wide],
  [STRING, text(3)],
  [STRING, tuple(text(1), text(1), text(9)).map((parts) => `shared ${parts.join('-'.repeat(9))}`)],
  [arrayOf(STRING), fc.array(nullable(text(2)), { maxLength: 3 })],
  [
    structOf([
      { name: 'a', type: decimalOf(38, 0) },
      { name: 'b', type: arrayOf(INT) },
    ]),
    tuple(nullable(wide), nullable(fc.array(fc.nat(2), { maxLength: 2 }))),
  ],
];

const tables = fc
  .array(fc.constantFrom(...KINDS), { minLength: 1, maxLength: 3 })
  .chain((kinds) =>
    fc
      .array(tuple(...kinds.map(([, values]) => nullable(values))), { maxLength: 150, size: 'max' })
      .map((rows) => ({ types: kinds.map(([type]) => type), rows })),
  );
const RUNS = { seed: 5, numRuns: 120 };

test('rows come out of concatenating and taking as they went in, and row -1 is NULL', () => {
  fc.assert(
    fc.property(tables, fc.array(fc.nat()), ({ types, rows }, picks) => {
      const chosen = picks.map((pick) => (pick % (rows.length + 1)) - 1);
      const taken = takeRows(concatenate(types, batchesOf(types, rows, 7)), Int32Array.from(chosen));
      expect(rowsIn([taken])).toEqual(chosen.map((row) => rows[row] ?? types.map(() => null)));
    }),
    RUNS,
  );
});

test('the radix sort orders every type as comparing values does, and keeps equal rows in order', () => {
  const directions = fc.array(fc.record({ descending: fc.boolean(), nullsFirst: fc.boolean() }), {
    minLength: 3,
  });
  fc.assert(
    fc.property(tables, directions, ({ types, rows }, order) => {
      const compare = (a: Value, b: Value, { descending, nullsFirst }: (typeof order)[number]) =>
        compareValues(a, b) * ((a === null || b === null ? !nullsFirst : descending) ? -1 : 1);
      const expected = [...rows.keys()].sort(
        (a, b) => types.map((_, key) => compare(rows[a][key], rows[b][key], order[key])).find(Boolean) ?? 0,
      );
      expect([...sortRows(batchOf(types, rows), order)]).toEqual(expected);
    }),
    { ...RUNS, numRuns: 300 },
  );
});

test('a key table gives two rows the same number exactly when their keys are equal', () => {
  fc.assert(
    fc.property(tables, ({ types, rows }) => {
      const table = keyTableFor(types);
      const numbers = batchesOf(types, rows, 40).flatMap((batch) => [...table.lookUp(batch, true)]);
      const firstEqual = rows.map((row) => rows.findIndex((other) => compareValues(row, other) === 0));
      expect(numbers.map((number) => numbers.indexOf(number))).toEqual(firstEqual);
      expect([...table.lookUp(batchOf(types, rows), false)]).toEqual(numbers);
    }),
    RUNS,
  );
});

test('rows of every type are read from a map output as they were written', () => {
  const path = join(scratchFolder(), 'map');
  fc.assert(
    fc.property(tables, ({ types, rows }) => {
      const output = writeMapOutput(
        path,
        batchesOf(types, rows, 40),
        { kind: 'single', count: 1 },
        0,
        new Meter(2000, path),
      );
      expect(rowsIn(readSegments(types, segmentsOf([output])))).toEqual(rows);
    }),
    RUNS,
  );
});
