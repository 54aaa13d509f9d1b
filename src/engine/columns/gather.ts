/** Making columns out of the rows of others. */
import type { DataType } from '../data-type.js';
import { ColumnBuilder } from './builder.js';
import { allocate, type Batch, BATCH_ROWS, type Column, wordsOf } from './column.js';

/** The given rows, in the given order. Row -1 is NULL, which is how outer joins pad. */
export function take(column: Column, rows: Int32Array): Column {
  const { type } = column;
  const { length } = rows;
  if (column.values.BYTES_PER_ELEMENT === 1 || column.validity || rows.includes(-1)) {
    const builder = new ColumnBuilder(type, length);
    for (const row of rows) builder.pushFrom(column, row);
    return builder.finish();
  }
  const values = allocate(type, length);
  const [from, to] = [wordsOf(column.values), wordsOf(values)];
  if (type.kind === 'int') for (let i = 0; i < length; i++) to[i] = from[rows[i]!]!;
  else {
    for (let i = 0; i < length; i++) {
      to[2 * i] = from[2 * rows[i]!]!;
      to[2 * i + 1] = from[2 * rows[i]! + 1]!;
    }
  }
  return { type, length, values };
}

export function takeRows({ columns }: Batch, rows: Int32Array): Batch {
  return { length: rows.length, columns: columns.map((column) => take(column, rows)) };
}

export function* takeInBatches(batch: Batch, rows: Int32Array): Generator<Batch> {
  for (let start = 0; start < rows.length; start += BATCH_ROWS)
    yield takeRows(batch, rows.subarray(start, start + BATCH_ROWS));
}

export function concatenate(types: readonly DataType[], input: Iterable<Batch>): Batch {
  const batches = [...input];
  if (batches.length === 1) return batches[0]!;
  const length = batches.reduce((sum, batch) => sum + batch.length, 0);
  const columns = types.map((type, i) =>
    concatenateColumns(
      type,
      length,
      batches.map((batch) => batch.columns[i]!),
    ),
  );
  return { length, columns };
}

function concatenateColumns(type: DataType, length: number, parts: readonly Column[]): Column {
  const builder = new ColumnBuilder(type, length);
  for (const part of parts) {
    if (part.offsets || part.validity)
      for (let row = 0; row < part.length; row++) builder.pushFrom(part, row);
    else {
      builder.values.set(part.values as never, builder.length);
      builder.length += part.length;
    }
  }
  return builder.finish();
}
