import { expect, test } from 'vitest';
import { batchOf } from '../../src/engine/columns/builder.js';
import { hashRows } from '../../src/engine/columns/murmur3.js';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  type DataType,
  DOUBLE,
  INT,
  STRING,
  type Value,
} from '../../src/engine/data-type.js';

test.each<[string, DataType[], Value[], number]>([
  ['an INT', [INT], [1], -559580957],
  ['a BIGINT', [BIGINT], [-1n], -939490007],
  ['a DOUBLE', [DOUBLE], [1.5], 1290763749],
  ['a BOOLEAN', [BOOLEAN], [true], -559580957],
  ['a string beyond ASCII', [STRING], ['Spark é'], 1665497712],
  ['an array with a NULL', [arrayOf(INT)], [[1, null, 2]], -222940379],
  ['several columns', [BIGINT, STRING, INT], [7n, 'a', null], 758414274],
])("%s hashes to what Spark 4.1.2's hash() gives", (_, types, row, expected) => {
  expect([...hashRows(batchOf(types, [row]))]).toEqual([expected]);
});
