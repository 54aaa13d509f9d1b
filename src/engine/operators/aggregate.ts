import { type Batch, type Column, rowRange } from '../columns/column.js';
import { takeInBatches } from '../columns/gather.js';
import { evaluate, evaluateAll } from '../expressions/kernel.js';
import { startFold } from './folds.js';
import { KeyTable } from './key-table.js';
import type { OperatorOf } from './operator.js';

/** Gives each group's keys, then its folds. Without keys there is one group, even if there are no rows. */
export function* aggregate(
  { keys, folds }: OperatorOf<'aggregate'>,
  input: Iterable<Batch>,
): Generator<Batch> {
  const table = new KeyTable(keys.map(({ type }) => type));
  const states = folds.map(startFold);
  const grouped = keys.length > 0;
  const size = (): number => (grouped ? table.size : 1);

  for (const batch of input) {
    const groups = grouped ? table.lookUp(evaluateAll(keys, batch), true) : new Int32Array(batch.length);
    for (const [i, fold] of folds.entries()) states[i]!.update(evaluate(fold.input, batch), groups, size());
  }
  const columns = [
    ...table.keys.map((key) => withoutNegativeZero(key.finish())),
    ...states.map((state) => state.finish(size())),
  ];
  yield* takeInBatches({ length: size(), columns }, rowRange(0, size()));
}

/** The two zeros are one group, which Spark calls 0.0 whichever came first. */
function withoutNegativeZero(key: Column): Column {
  return key.values instanceof Float64Array ? { ...key, values: key.values.map((value) => value + 0) } : key;
}
