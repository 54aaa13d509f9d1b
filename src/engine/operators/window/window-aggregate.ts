/** An aggregate function over each row's frame. */
import { ColumnBuilder } from '../../columns/builder.js';
import { type Batch, type Column, rowsWhere, valueAt } from '../../columns/column.js';
import { take } from '../../columns/gather.js';
import type { Value } from '../../data-type.js';
import { finish, type Fold, foldsOf, foldType, mergeOf } from '../../expressions/aggregates/calls.js';
import { type Reducer, reducerOf } from '../../expressions/aggregates/reducers.js';
import type { AggregateCall } from '../../expressions/expression.js';
import { evaluate } from '../../expressions/kernel/kernel.js';
import type { Spans } from '../row-pairs.js';

/** Up to this width a moving frame is folded afresh, which rounds exactly as Spark does. */
const NARROW_FRAME = 32;

export function aggregateOver(call: AggregateCall, { starts, ends }: Spans, batch: Batch): Column {
  // Neighbours often share a frame, and then its result.
  const changes = rowsWhere(
    batch.length,
    (row) => row === 0 || starts[row] !== starts[row - 1] || ends[row] !== ends[row - 1],
  );
  const frames = { starts: changes.map((row) => starts[row]!), ends: changes.map((row) => ends[row]!) };
  const columns = foldsOf(call).map((fold) => foldOver(fold, frames, evaluate(fold.input, batch)));
  const folded = columns.map(({ type }, index) => ({ kind: 'input', index, type }) as const);
  const results = evaluate(finish(call, folded), { length: changes.length, columns });

  const frameOf = new Int32Array(batch.length);
  for (let frame = 1; frame < changes.length; frame++)
    frameOf.fill(frame, changes[frame], changes[frame + 1]);
  return take(results, frameOf);
}

/**
 * A frame is split into a head, from its start to `pivot`, and a tail that grows as rows enter. The head's result is
 * computed for every possible start, so a row is folded at most twice, however wide the frames are.
 */
function foldOver(fold: Fold, { starts, ends }: Spans, input: Column): Column {
  const type = foldType(fold);
  const reducer = reducerOf(fold.name, type);
  const merger = reducerOf(mergeOf(fold.name), type);
  const output = new ColumnBuilder(type, starts.length);
  let heads: Value[] = [];
  let tail: unknown;
  let [pivot, next] = [0, 0];

  for (let frame = 0; frame < starts.length; frame++) {
    const start = starts[frame]!;
    const end = Math.max(ends[frame]!, start);
    if (start > pivot) {
      const slides = start < next && end - start > NARROW_FRAME;
      pivot = next = slides ? end : start;
      tail = undefined;
      heads = [];
      for (let row = pivot - 1; row >= start; row--)
        heads.push(reduce(merger, reduce(reducer, valueAt(input, row)), heads.at(-1) ?? null));
    }
    for (; next < end; next++) {
      const value = valueAt(input, next);
      if (value !== null) tail = reducer.step(tail, value);
    }
    const result = reducer.result(tail);
    output.push(start < pivot ? reduce(merger, heads[pivot - 1 - start]!, result) : result);
  }
  return output.finish();
}

function reduce(reducer: Reducer, first: Value, second: Value = null): Value {
  const state = first === null ? undefined : reducer.step(undefined, first);
  return reducer.result(second === null ? state : reducer.step(state, second));
}
