import { type Batch, isSet } from '../columns/column.js';
import { sliceRows } from '../columns/gather.js';
import { keepRows, mayBeNull, partsOf } from '../columns/picked.js';
import { conjunction, conjuncts, type Expression } from '../expressions/expression.js';
import { evaluate, inputsOf } from '../expressions/kernel/kernel.js';
import { hasUserCall } from '../expressions/user-function.js';
import type { OperatorOf } from './operator.js';

/** The rows for which a condition is true, and not false or NULL. */
export function passingRows(condition: Expression, batch: Batch): Int32Array {
  const { values, validity } = evaluate(condition, batch);
  const verdicts = values as Uint8Array;
  const rows = new Int32Array(batch.length);
  let count = 0;
  // This loop has no branch, because a processor cannot predict which rows pass a filter.
  for (let row = 0; row < rows.length; row++) {
    rows[count] = row;
    if (isSet(validity, row)) count += verdicts[row]!;
  }
  return rows.subarray(0, count);
}

export function* filter(condition: Expression, input: Iterable<Batch>): Generator<Batch> {
  const steps = stepsOf(conjuncts(condition));
  for (let batch of input) {
    for (const step of steps)
      if (batch.length > 0 && !isSureOf(step, batch)) batch = keepRows(batch, passingRows(step, batch));
    if (batch.length > 0) yield batch;
  }
}

/**
 * A condition that needs another column starts a new step, so that the column is read only for the remaining rows. A
 * UDF gets a whole batch, so, as on Spark, the other conditions first drop the rows that the UDF must not see.
 */
function stepsOf(conditions: readonly Expression[]): Expression[] {
  const steps: Expression[][] = [];
  let inputs: number[] | undefined;
  for (const condition of conditions.filter((each) => !hasUserCall(each))) {
    const needed = inputsOf(condition);
    if (inputs && needed.every((index) => inputs!.includes(index))) steps.at(-1)!.push(condition);
    else {
      steps.push([condition]);
      inputs = requiredColumn(condition) === undefined ? needed : undefined;
    }
  }
  return [...steps.map((step) => conjunction(step)!), ...conditions.filter(hasUserCall)];
}

/** The optimizer adds IS NOT NULL for every column that is compared or joined, and most hold no NULL. */
function isSureOf(condition: Expression, batch: Batch): boolean {
  const index = requiredColumn(condition);
  return index !== undefined && !mayBeNull(partsOf(batch)[index]!);
}

function requiredColumn(node: Expression): number | undefined {
  const subject = node.kind === 'call' && node.name === 'isnotnull' ? node.args[0] : undefined;
  return subject?.kind === 'input' ? subject.index : undefined;
}

export function* limit(
  { limit, offset = 0 }: Pick<OperatorOf<'limit'>, 'limit' | 'offset'>,
  input: Iterable<Batch>,
): Generator<Batch> {
  if (limit === 0) return;
  let seen = 0;
  for (const batch of input) {
    const [start, end] = [Math.max(offset - seen, 0), Math.min(offset + limit - seen, batch.length)];
    if (start < end) yield sliceRows(batch, start, end);
    seen += batch.length;
    if (seen >= offset + limit) return;
  }
}
