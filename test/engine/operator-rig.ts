import { batchOf } from '../../src/engine/columns/builder.js';
import { type Batch, valueAt } from '../../src/engine/columns/column.js';
import type { DataType, Value } from '../../src/engine/data-type.js';
import { ascending, type Expression } from '../../src/engine/expressions/expression.js';
import { Meter } from '../../src/engine/operators/memory/meter.js';
import type { Operator } from '../../src/engine/operators/operator.js';
import { run } from '../../src/engine/operators/run.js';

export const inputs = (types: DataType[]): Expression[] =>
  types.map((type, index) => ({ kind: 'input', index, type }));

function chunks(rows: Value[][], size: number) {
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, i) =>
    rows.slice(i * size, (i + 1) * size),
  );
}

/** An operator that gives these rows in batches of `size`. */
export function source(types: DataType[], rows: Value[][], size = 100): Operator {
  return {
    kind: 'concatenate',
    inputs: chunks(rows, size).map((part) => ({ kind: 'values', types, rows: part })),
  };
}

export const batchesOf = (types: DataType[], rows: Value[][], size: number) =>
  chunks(rows, size).map((part) => batchOf(types, part));

export function sortedBy(keys: Expression[], types: DataType[], input: Operator): Operator {
  return { kind: 'sort', input, types, order: keys.map(ascending) };
}

export function rowsIn(batches: Iterable<Batch>): Value[][] {
  return [...batches].flatMap(({ length, columns }) =>
    Array.from({ length }, (_, row) => columns.map((column) => valueAt(column, row))),
  );
}

export const rowsOf = (operator: Operator, meter = new Meter(Infinity, '')) => rowsIn(run(operator, meter));

export const asTexts = (rows: Value[][]) =>
  rows.map((row) => JSON.stringify(row, (_, value) => (typeof value === 'bigint' ? `${value}n` : value)));
