/**
 * Shuffled data is laid out in Spark's UnsafeRow format, so that sizes before and after compression
 * are Spark's too. A record is its length (4 bytes, big-endian), a NULL bitmap in 8-byte words, an
 * 8-byte slot for each column, then the values of varying size that those slots point to.
 */
import { longToBigEndian, toBigEndian } from '../columns/big-endian.js';
import {
  type Batch,
  type Column,
  copyBytes,
  isSet,
  isValid,
  storageOf,
  valueAt,
  wordsOf,
} from '../columns/column.js';
import { type DataType, estimatedWidth, isWideDecimal } from '../data-type.js';

export const LENGTH_PREFIX = 4;

const padded = (bytes: number): number => Math.ceil(bytes / 8) * 8;
export const bitmapBytes = (count: number): number => Math.ceil(count / 64) * 8;
const rowHeadBytes = (columns: number): number => bitmapBytes(columns) + 8 * columns;
const WIDE_DECIMAL_BYTES = 16;

export const hasPayload = (type: DataType): boolean =>
  ['bytes', 'list', 'struct'].includes(storageOf(type)) || isWideDecimal(type);
/** Inside an array, slots are only as wide as their type. */
export const slotBytes = (type: DataType): number => (hasPayload(type) ? 8 : estimatedWidth(type));
/** Such a slot holds the value just as its column does. */
export const isWholeWords = (type: DataType): boolean =>
  !hasPayload(type) && slotBytes(type) >= 4 && type.kind !== 'float';
const arrayHeadBytes = (element: DataType, count: number): number =>
  8 + bitmapBytes(count) + padded(count * slotBytes(element));

/** The size of each row, without its length prefix. Their sum is Spark's `data size`. */
export function rowSizes({ length, columns }: Batch): Int32Array {
  const sizes = new Int32Array(length).fill(rowHeadBytes(columns.length));
  for (const column of columns) if (hasPayload(column.type)) addPayloads(column, sizes);
  return sizes;
}

function addPayloads(column: Column, sizes: Int32Array): void {
  const { offsets, elements, validity } = column;
  const isText = offsets && !elements && !validity;
  for (let row = 0; row < sizes.length; row++)
    sizes[row]! += padded(isText ? offsets[row + 1]! - offsets[row]! : payloadBytes(column, row));
}

function payloadBytes(column: Column, row: number): number {
  const { type, offsets, elements, members } = column;
  if (!isValid(column, row)) return 0;
  if (members)
    return members.reduce(
      (sum, member) => sum + padded(payloadBytes(member, row)),
      rowHeadBytes(members.length),
    );
  if (!offsets) return isWideDecimal(type) ? WIDE_DECIMAL_BYTES : 0;
  const count = offsets[row + 1]! - offsets[row]!;
  if (!elements) return count;
  let bytes = arrayHeadBytes(elements.type, count);
  for (let i = offsets[row]!; i < offsets[row + 1]!; i++) bytes += padded(payloadBytes(elements, i));
  return bytes;
}

/** Writes one cell to its slot, and its payload at `base + used`. Returns the bytes that the payload took. */
type CellWriter = (row: number, slot: number, base: number, used: number) => number;

/** Writes row `i` as a record at `starts[i]` of a zeroed buffer, a column at a time. */
export function encodeRows(batch: Batch, sizes: Int32Array, starts: Int32Array, output: Buffer): void {
  const view = new DataView(output.buffer, output.byteOffset, output.length);
  const firstSlot = bitmapBytes(batch.columns.length);
  let usedByRow: Int32Array | undefined;
  writeLengths(sizes, starts, view);

  batch.columns.forEach((column, field) => {
    const { type, values, validity } = column;
    if (!validity && isWholeWords(type)) {
      const write = slotBytes(type) === 8 ? writeLongs : writeInts;
      write(wordsOf(values), starts, LENGTH_PREFIX + firstSlot + 8 * field, wordsOf(output));
      return;
    }
    const write = cellWriter(column, output, view);
    const used = (usedByRow ??= new Int32Array(batch.length).fill(rowHeadBytes(batch.columns.length)));
    for (let row = 0; row < starts.length; row++) {
      const base = starts[row]! + LENGTH_PREFIX;
      if (isSet(validity, row)) used[row]! += write(row, base + firstSlot + 8 * field, base, used[row]!);
      else output[base + (field >> 3)]! |= 1 << (field & 7);
    }
  });
}

/** Records and their slots start at multiples of four bytes. */
function writeInts(ints: Int32Array, starts: Int32Array, slot: number, output: Int32Array): void {
  for (let row = 0; row < starts.length; row++) output[(starts[row]! + slot) >> 2] = ints[row]!;
}

function writeLongs(words: Int32Array, starts: Int32Array, slot: number, output: Int32Array): void {
  for (let row = 0; row < starts.length; row++) {
    const at = (starts[row]! + slot) >> 2;
    const low = words[2 * row]!;
    const high = words[2 * row + 1]!;
    output[at] = low;
    output[at + 1] = high;
  }
}

function writeLengths(sizes: Int32Array, starts: Int32Array, view: DataView): void {
  for (let row = 0; row < starts.length; row++) view.setInt32(starts[row]!, sizes[row]!);
}

function cellWriter(column: Column, output: Buffer, view: DataView): CellWriter {
  const { type, values } = column;
  if (hasPayload(type)) {
    const writePayload = payloadWriter(column, output, view);
    const reserved = isWideDecimal(type) ? WIDE_DECIMAL_BYTES : 0;
    return (row, slot, base, used) => {
      const bytes = writePayload(row, base + used);
      view.setInt32(slot, bytes, true);
      view.setInt32(slot + 4, used, true);
      return reserved || padded(bytes);
    };
  }
  const width = slotBytes(type);
  const words = width === 8 ? wordsOf(values) : undefined;
  return (row, slot) => {
    if (words) {
      view.setInt32(slot, words[2 * row]!, true);
      view.setInt32(slot + 4, words[2 * row + 1]!, true);
    } else if (type.kind === 'float') view.setFloat32(slot, values[row] as number, true);
    else if (width === 4) view.setInt32(slot, values[row] as number, true);
    else if (width === 2) view.setInt16(slot, values[row] as number, true);
    else output[slot] = values[row] as number;
    return 0;
  };
}

/** Writes one cell's payload at `at`, and returns its length. */
type PayloadWriter = (row: number, at: number) => number;

function payloadWriter(column: Column, output: Buffer, view: DataView): PayloadWriter {
  const { values, offsets, elements, members } = column;
  if (members) return structWriter(members, output, view);
  if (!offsets) return wideDecimalWriter(column, output);
  if (elements) return arrayWriter(offsets, elements, output, view);
  return (row, at) => {
    copyBytes(values as Uint8Array, offsets[row]!, offsets[row + 1]!, output, at);
    return offsets[row + 1]! - offsets[row]!;
  };
}

/**
 * Every partial sum of decimals has a wide type, but nearly all fit in a long. Those are written without allocating a
 * bigint.
 */
function wideDecimalWriter(column: Column, output: Buffer): PayloadWriter {
  if (column.highs) return (row, at) => toBigEndian(valueAt(column, row) as bigint).copy(output, at);
  const { buffer, byteOffset, byteLength } = column.values;
  const longs = new Int8Array(buffer, byteOffset, byteLength);
  return (row, at) => longToBigEndian(longs, 8 * row, output, at);
}

function structWriter(members: readonly Column[], output: Buffer, view: DataView): PayloadWriter {
  const writers = members.map((member) => cellWriter(member, output, view));
  const firstSlot = bitmapBytes(members.length);
  return (row, at) => {
    let used = rowHeadBytes(members.length);
    members.forEach((member, i) => {
      if (isValid(member, row)) used += writers[i]!(row, at + firstSlot + 8 * i, at, used);
      else output[at + (i >> 3)]! |= 1 << (i & 7);
    });
    return used;
  };
}

function arrayWriter(offsets: Int32Array, elements: Column, output: Buffer, view: DataView): PayloadWriter {
  const width = slotBytes(elements.type);
  const write = cellWriter(elements, output, view);
  return (row, at) => {
    const first = offsets[row]!;
    const count = offsets[row + 1]! - first;
    const firstSlot = at + 8 + bitmapBytes(count);
    let used = arrayHeadBytes(elements.type, count);
    view.setInt32(at, count, true);
    for (let i = 0; i < count; i++) {
      if (isValid(elements, first + i)) used += write(first + i, firstSlot + i * width, at, used);
      else output[at + 8 + (i >> 3)]! |= 1 << (i & 7);
    }
    return used;
  };
}
