import { BATCH_ROWS } from '../columns/column.js';

/** Row `i` goes with the positions from `starts[i]` up to but excluding `ends[i]`. */
export interface Spans {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

type Pairs = [rows: Int32Array, positions: Int32Array];

/**
 * Lists every row with each of its positions, a batch at a time, so that a row with millions of them
 * needs no more memory than any other. With `padEmpty`, a row that has none appears once, with -1.
 */
export function* pairsIn(spans: Spans, padEmpty: boolean): Generator<Pairs> {
  const place = { row: 0, listed: 0 };
  while (place.row < spans.starts.length) {
    const pairs = nextPairs(spans, padEmpty, place);
    if (pairs[0].length > 0) yield pairs;
  }
}

/** This is outside the generator, because V8 compiles loops in generators poorly. */
function nextPairs(
  { starts, ends }: Spans,
  padEmpty: boolean,
  place: { row: number; listed: number },
): Pairs {
  const rows = new Int32Array(BATCH_ROWS);
  const positions = new Int32Array(BATCH_ROWS);
  let { row, listed } = place;
  let count = 0;
  for (; row < starts.length && count < BATCH_ROWS; row++, listed = 0) {
    const pad = padEmpty && starts[row] === ends[row];
    const start = pad ? -1 : starts[row]!;
    const size = pad ? 1 : ends[row]! - start;
    for (; listed < size && count < BATCH_ROWS; listed++, count++) {
      rows[count] = row;
      positions[count] = start + listed;
    }
    if (listed < size) break;
  }
  Object.assign(place, { row, listed });
  return [rows.subarray(0, count), positions.subarray(0, count)];
}

/** Sets `stops` to where each span's first `width` positions end. */
export function narrow({ starts, ends }: Spans, width: number, stops: Int32Array): void {
  for (let row = 0; row < stops.length; row++)
    stops[row] = starts[row]! + Math.min(width, ends[row]! - starts[row]!);
}

/** Makes each span start at its stop, or empties it if its row is settled. Tells whether any positions are left. */
export function advance({ starts, ends }: Spans, stops: Int32Array, settled: Uint8Array): boolean {
  let left = 0;
  for (let row = 0; row < stops.length; row++) {
    const rest = (ends[row]! - stops[row]!) & (settled[row]! - 1);
    starts[row] = ends[row]! - rest;
    left |= rest;
  }
  return left !== 0;
}
