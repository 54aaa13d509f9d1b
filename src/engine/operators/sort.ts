import { type Batch, BATCH_ROWS, batchBytes } from '../columns/column.js';
import { concatenate, takeInBatches, takeRows } from '../columns/gather.js';
import { sortRows } from '../columns/sort-rows.js';
import type { DataType } from '../data-type.js';
import { type Expression, type SortKey, valuesOf } from '../expressions/expression.js';
import { evaluateAll } from '../expressions/kernel/kernel.js';
import { limit as firstRows } from './filter.js';
import { SortedRuns } from './memory/sorted-runs.js';
import type { Workspace } from './memory/workspace.js';
import type { OperatorOf } from './operator.js';

/** Two row numbers and two words for the radix passes, and two words for each key. */
const workingBytes = (rows: number, keys: number): number => rows * (16 + 8 * keys);

/** Equal rows keep their order. */
export function* sort(
  { types, order, limit = Infinity }: OperatorOf<'sort'>,
  input: Iterable<Batch>,
  workspace: Workspace,
): Generator<Batch> {
  // A computed key travels with its row, so that it is computed once, and a random one stays the same.
  const computed = valuesOf(order).filter(({ kind }) => kind !== 'input');
  const stored = order.map(({ value, ...direction }): SortKey => ({
    ...direction,
    value:
      value.kind === 'input'
        ? value
        : { kind: 'input', index: types.length + computed.indexOf(value), type: value.type },
  }));
  const sorted = sortWithin(
    [...types, ...computed.map(({ type }) => type)],
    stored,
    limit,
    withKeys(computed, input),
    workspace,
  );
  for (const { length, columns } of firstRows({ limit }, sorted))
    yield { length, columns: columns.slice(0, types.length) };
}

function* withKeys(keys: readonly Expression[], input: Iterable<Batch>): Generator<Batch> {
  for (const batch of input)
    yield { length: batch.length, columns: [...batch.columns, ...evaluateAll(keys, batch).columns] };
}

/** Rows that cannot be among the first `limit` are dropped along the way. */
function* sortWithin(
  types: readonly DataType[],
  order: readonly SortKey[],
  limit: number,
  input: Iterable<Batch>,
  workspace: Workspace,
): Generator<Batch> {
  const runs = new SortedRuns(types, order, workspace);
  const leading = (batch: Batch): Int32Array =>
    sortRows(evaluateAll(valuesOf(order), batch), order).subarray(0, limit);
  const bytesOf = (batch: Batch): number => batchBytes(batch) + workingBytes(batch.length, order.length);

  const held: Batch[] = [];
  let [rows, bytes] = [0, 0];
  const hold = (batch: Batch): void => {
    held.push(batch);
    rows += batch.length;
    workspace.hold((bytes += bytesOf(batch)));
  };
  const release = (): Batch => {
    rows = bytes = 0;
    return concatenate(types, held.splice(0));
  };

  for (const batch of input) {
    const isFull = (): boolean => rows > 0 && bytes + bytesOf(batch) > workspace.allowance;
    if (rows > limit && (rows > 2 * limit + BATCH_ROWS || isFull())) {
      const all = release();
      hold(takeRows(all, leading(all)));
    }
    if (isFull()) runs.add(release());
    hold(batch);
  }
  if (runs.isEmpty) {
    const all = release();
    yield* takeInBatches(all, leading(all));
    return;
  }
  runs.add(release());
  yield* runs.merged();
}
