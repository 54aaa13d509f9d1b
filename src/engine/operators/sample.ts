import { type Batch, rowRange, rowsWhere } from '../columns/column.js';
import { concatenate, takeRows } from '../columns/gather.js';
import { DOUBLE } from '../data-type.js';
import { evaluateAll } from '../expressions/kernel/kernel.js';
import type { OperatorOf } from './operator.js';

/**
 * Keeps the keys of evenly spaced rows, between `size` and twice as many, by doubling the spacing as
 * rows keep coming. A last column says how many rows each one stands for.
 */
export function* sample({ keys, size }: OperatorOf<'sample'>, input: Iterable<Batch>): Generator<Batch> {
  const types = keys.map(({ type }) => type);
  let kept = concatenate(types, []);
  let [seen, spacing] = [0, 1];

  for (const batch of input) {
    const chosen = takeRows(
      batch,
      rowsWhere(batch.length, (row) => (seen + row) % spacing === 0),
    );
    kept = concatenate(types, [kept, evaluateAll(keys, chosen)]);
    seen += batch.length;
    for (; kept.length > 2 * size; spacing *= 2)
      kept = takeRows(
        kept,
        rowRange(0, kept.length).filter((row) => row % 2 === 0),
      );
  }
  const { length, columns } = kept;
  yield {
    length,
    columns: [...columns, { type: DOUBLE, length, values: new Float64Array(length).fill(spacing) }],
  };
}
