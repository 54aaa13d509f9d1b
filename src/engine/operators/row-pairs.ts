import { BATCH_ROWS } from '../columns/column.js';

/** Row `i` goes with the positions from `starts[i]` up to but excluding `ends[i]`. */
export interface Spans {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/**
 * Lists every row with each of its positions, a batch at a time, so that a row with millions of them
 * needs no more memory than any other. With `padEmpty`, a row that has none appears once, with -1.
 * Each pair of arrays is valid only until the next is asked for.
 */
export function* pairsIn({ starts, ends }: Spans, padEmpty: boolean): Generator<[Int32Array, Int32Array]> {
  const [rows, positions] = [new Int32Array(BATCH_ROWS), new Int32Array(BATCH_ROWS)];
  let count = 0;
  for (let row = 0; row < starts.length; row++) {
    const pad = padEmpty && starts[row] === ends[row];
    for (let position = pad ? -1 : starts[row]!, end = pad ? 0 : ends[row]!; position < end; position++) {
      rows[count] = row;
      positions[count] = position;
      if (++count < BATCH_ROWS) continue;
      yield [rows, positions];
      count = 0;
    }
  }
  if (count > 0) yield [rows.subarray(0, count), positions.subarray(0, count)];
}
