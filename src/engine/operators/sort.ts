import { type Batch, BATCH_ROWS } from '../columns/column.js';
import { rowComparator } from '../columns/compare.js';
import { concatenate, takeInBatches, takeRows } from '../columns/gather.js';
import { type SortKey, valuesOf } from '../expressions/expression.js';
import { evaluateAll } from '../expressions/kernel.js';
import type { OperatorOf } from './operator.js';

/** The batch's row numbers in sorted order. Equal rows keep theirs. */
export function sortedRows(batch: Batch, order: readonly SortKey[]): Int32Array {
  const { columns } = evaluateAll(valuesOf(order), batch);
  const rows = Array.from({ length: batch.length }, (_, row) => row);
  return new Int32Array(rows.sort(rowComparator(columns, columns, order)));
}

/** With a limit, rows that cannot be among the first are dropped along the way. */
export function* sort(
  { types, order, limit = Infinity }: OperatorOf<'sort'>,
  input: Iterable<Batch>,
): Generator<Batch> {
  let held: Batch[] = [];
  let heldRows = 0;
  const leading = (): [Batch, Int32Array] => {
    const all = concatenate(types, held);
    return [all, sortedRows(all, order).subarray(0, limit)];
  };

  for (const batch of input) {
    held.push(batch);
    heldRows += batch.length;
    if (heldRows > 2 * limit + BATCH_ROWS) [held, heldRows] = [[takeRows(...leading())], limit];
  }
  yield* takeInBatches(...leading());
}
