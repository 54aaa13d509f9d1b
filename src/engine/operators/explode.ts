import type { Batch } from '../columns/column.js';
import { take, takeRows } from '../columns/gather.js';
import { evaluate, evaluateAll } from '../expressions/kernel.js';
import type { OperatorOf } from './operator.js';
import { pairsIn } from './row-pairs.js';

export function* explode(
  { array, kept, outer }: OperatorOf<'explode'>,
  input: Iterable<Batch>,
): Generator<Batch> {
  for (const batch of input) {
    const { offsets, elements } = evaluate(array, batch);
    const parents = evaluateAll(kept, batch);
    const spans = { starts: offsets!.subarray(0, -1), ends: offsets!.subarray(1) };
    for (const [rows, positions] of pairsIn(spans, outer))
      yield {
        length: rows.length,
        columns: [...takeRows(parents, rows).columns, take(elements!, positions)],
      };
  }
}
