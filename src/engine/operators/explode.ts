import type { Batch, Column } from '../columns/column.js';
import { take, takeRows } from '../columns/gather.js';
import { INT } from '../data-type.js';
import { evaluate, evaluateAll } from '../expressions/kernel/kernel.js';
import type { OperatorOf } from './operator.js';
import { pairsIn } from './row-pairs.js';

export function* explode(
  { array, kept, outer, withPosition }: OperatorOf<'explode'>,
  input: Iterable<Batch>,
): Generator<Batch> {
  for (const batch of input) {
    const { offsets, elements } = evaluate(array, batch);
    const parents = evaluateAll(kept, batch);
    const spans = { starts: offsets!.subarray(0, -1), ends: offsets!.subarray(1) };
    const generated = withPosition ? [positionsWithin(offsets!), elements!] : [elements!];
    for (const [rows, positions] of pairsIn(spans, outer))
      yield {
        length: rows.length,
        columns: [...takeRows(parents, rows).columns, ...generated.map((column) => take(column, positions))],
      };
  }
}

/** Each element's position in its own array. */
function positionsWithin(offsets: Int32Array): Column {
  const values = new Int32Array(offsets.at(-1)!);
  for (let row = 0; row + 1 < offsets.length; row++)
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++) values[at] = at - offsets[row]!;
  return { type: INT, length: values.length, values };
}
