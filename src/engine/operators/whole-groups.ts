import type { Batch } from '../columns/column.js';
import { firstWhere, rowComparator } from '../columns/compare.js';
import { concatenate, sliceRows } from '../columns/gather.js';
import type { DataType } from '../data-type.js';
import type { Expression } from '../expressions/expression.js';
import { evaluateAll } from '../expressions/kernel/kernel.js';

/**
 * Regroups sorted batches, so that the rows of one key are never in two batches. Each result holds one key's rows and
 * at most one more batch, so small groups are still processed thousands at a time.
 */
export function* wholeGroups(
  types: readonly DataType[],
  keys: readonly Expression[],
  input: Iterable<Batch>,
): Generator<Batch, undefined> {
  let open: Batch[] = [];
  let previous: Batch | undefined;
  for (const batch of input) {
    if (batch.length === 0) continue;
    const current = evaluateAll(keys, batch);
    const compare = rowComparator(current.columns, current.columns);
    const lastGroup = firstWhere(0, batch.length, (row) => compare(row, batch.length - 1) === 0);
    const endsGroup =
      lastGroup > 0 ||
      (previous && rowComparator(previous.columns, current.columns)(previous.length - 1, 0) !== 0);
    if (endsGroup) {
      const piece = concatenate(types, [...open, sliceRows(batch, 0, lastGroup)]);
      open = [];
      yield piece;
    }
    open.push(sliceRows(batch, lastGroup));
    previous = current;
  }
  if (open.length > 0) yield concatenate(types, open.splice(0));
}
