/** From a page's values, stored or coded through a dictionary, to the columns of a batch. */
import { allocate, BATCH_ROWS, type Column, wordsOf } from '../../../columns/column.js';
import { type Part, Picked } from '../../../columns/picked.js';
import { BATCH_BYTES, batchLength, longestIn, slice } from '../../../columns/slice.js';
import { HybridReader } from './rle-hybrid.js';

/** The values of a page that are not NULL, from front to back. */
export interface PageValues {
  /** The most values that the next batch should take. */
  fitting(): number;
  next(count: number): Part;
}

export function storedValues(values: Column): PageValues {
  let at = 0;
  return {
    fitting() {
      const length = batchLength(values, at);
      return at + length === values.length ? BATCH_ROWS : length;
    },
    next: (count) => slice(values, at, (at += count)),
  };
}

export function codedValues(bytes: Buffer, count: number, dictionary: Column | undefined): PageValues {
  if (!dictionary) throw new Error('a dictionary page is missing');
  const codes = new HybridReader(bytes.subarray(1), bytes.readUInt8(), dictionary.length).read(count);
  const { offsets } = dictionary;
  const isSmall = !offsets || longestIn(offsets) * BATCH_ROWS <= BATCH_BYTES;
  let at = 0;
  return {
    fitting() {
      if (isSmall) return BATCH_ROWS;
      for (let i = at, size = 0, end = Math.min(count, at + BATCH_ROWS); i < end; i++) {
        size += offsets[codes[i]! + 1]! - offsets[codes[i]!]!;
        if (size > BATCH_BYTES) return Math.max(1, i - at);
      }
      return BATCH_ROWS;
    },
    next: (length) => new Picked(dictionary, codes.subarray(at, (at += length))),
  };
}

/** Makes a row for each level: the next of the values where it equals `defined`, and NULL elsewhere. */
export function spread(dense: Column, levels: Int32Array, defined: number): Column {
  const { length } = levels;
  if (dense.length === length) return dense;
  const { type, offsets: bounds } = dense;
  const validity = new Uint8Array((length + 7) >> 3);
  const rows = new Int32Array(dense.length);
  const offsets = bounds && new Int32Array(length + 1);
  for (let row = 0, count = 0; row < length; row++) {
    if (levels[row] === defined) {
      validity[row >> 3]! |= 1 << (row & 7);
      rows[count++] = row;
    }
    if (offsets) offsets[row + 1] = bounds[count]!;
  }
  if (offsets) return { type, length, validity, values: dense.values, offsets };
  const values = scatter(dense.values, rows, allocate(type, length));
  return {
    type,
    length,
    validity,
    values,
    highs: dense.highs && scatter(dense.highs, rows, new BigInt64Array(length)),
  };
}

function scatter<T extends Column['values']>(values: T, rows: Int32Array, output: T): T {
  if (values.BYTES_PER_ELEMENT < 8) for (let i = 0; i < rows.length; i++) output[rows[i]!] = values[i]!;
  else {
    const [from, to] = [wordsOf(values), wordsOf(output)];
    for (let i = 0; i < rows.length; i++) {
      to[2 * rows[i]!] = from[2 * i]!;
      to[2 * rows[i]! + 1] = from[2 * i + 1]!;
    }
  }
  return output;
}
