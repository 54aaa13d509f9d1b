import { type Batch, BATCH_ROWS } from '../columns/column.js';
import { BIGINT } from '../data-type.js';
import type { OperatorOf } from './operator.js';

export function* range({ start, step, count }: OperatorOf<'range'>): Generator<Batch> {
  for (let done = 0; done < count; done += BATCH_ROWS) {
    const length = Math.min(BATCH_ROWS, count - done);
    const values = new BigInt64Array(length);
    values[0] = start + BigInt(done) * step;
    for (let row = 1; row < length; row++) values[row] = values[row - 1]! + step;
    yield { length, columns: [{ type: BIGINT, length, values }] };
  }
}
