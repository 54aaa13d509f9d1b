import { type Batch, isValid, rowRange, rowsWhere } from '../columns/column.js';
import { takeRows } from '../columns/gather.js';
import type { Expression } from '../expressions/expression.js';
import { evaluate } from '../expressions/kernel.js';

/** The rows for which a condition is true, which NULL is not. */
export function passingRows(condition: Expression, batch: Batch): Int32Array {
  const verdicts = evaluate(condition, batch);
  return rowsWhere(batch.length, (row) => verdicts.values[row] === 1 && isValid(verdicts, row));
}

export function* filter(condition: Expression, input: Iterable<Batch>): Generator<Batch> {
  for (const batch of input) {
    const rows = passingRows(condition, batch);
    if (rows.length > 0) yield rows.length === batch.length ? batch : takeRows(batch, rows);
  }
}

export function* limit(wanted: number, input: Iterable<Batch>): Generator<Batch> {
  if (wanted === 0) return;
  for (const batch of input) {
    yield batch.length <= wanted ? batch : takeRows(batch, rowRange(0, wanted));
    wanted -= batch.length;
    if (wanted <= 0) return;
  }
}
