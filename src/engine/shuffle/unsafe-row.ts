/**
 * Shuffled data is laid out in Spark's UnsafeRow format, so that sizes before and after compression
 * are Spark's too. A record is its length (4 bytes, big-endian), a NULL bitmap in 8-byte words, an
 * 8-byte slot for each column, then the strings and arrays that those slots point to.
 */
import { ColumnBuilder } from '../columns/builder.js';
import { type Batch, BATCH_ROWS, type Column, copyBytes, isValid, wordsOf } from '../columns/column.js';
import type { DataType } from '../data-type.js';

export const LENGTH_PREFIX = 4;

const padded = (bytes: number): number => Math.ceil(bytes / 8) * 8;
const bitmapBytes = (count: number): number => Math.ceil(count / 64) * 8;
/** Inside an array, slots are only as wide as their type. */
const slotBytes = ({ kind }: DataType): number => (kind === 'boolean' ? 1 : kind === 'int' ? 4 : 8);
const arrayHeadBytes = (element: DataType, count: number): number =>
  8 + bitmapBytes(count) + padded(count * slotBytes(element));

/** The size of each row, without its length prefix. Their sum is Spark's `data size`. */
export function rowSizes({ length, columns }: Batch): Int32Array {
  const sizes = new Int32Array(length).fill(bitmapBytes(columns.length) + 8 * columns.length);
  for (const column of columns)
    if (column.offsets)
      for (let row = 0; row < length; row++) sizes[row]! += padded(payloadBytes(column, row));
  return sizes;
}

function payloadBytes(column: Column, row: number): number {
  const { offsets, elements } = column;
  if (!offsets || !isValid(column, row)) return 0;
  const count = offsets[row + 1]! - offsets[row]!;
  if (!elements) return count;
  let bytes = arrayHeadBytes(elements.type, count);
  for (let i = offsets[row]!; i < offsets[row + 1]!; i++) bytes += padded(payloadBytes(elements, i));
  return bytes;
}

/** Writes one cell to its slot, and its payload at `base + used`. Gives the bytes that the payload took. */
type CellWriter = (row: number, slot: number, base: number, used: number) => number;

/** Writes row `i` as a record at `starts[i]` of a zeroed buffer, a column at a time. */
export function encodeRows(batch: Batch, sizes: Int32Array, starts: Int32Array, output: Buffer): void {
  const view = new DataView(output.buffer, output.byteOffset, output.length);
  const firstSlot = bitmapBytes(batch.columns.length);
  const used = new Int32Array(batch.length).fill(firstSlot + 8 * batch.columns.length);
  for (let row = 0; row < batch.length; row++) view.setInt32(starts[row]!, sizes[row]!);

  batch.columns.forEach((column, field) => {
    const write = cellWriter(column, output, view);
    for (let row = 0; row < batch.length; row++) {
      const base = starts[row]! + LENGTH_PREFIX;
      if (isValid(column, row)) used[row]! += write(row, base + firstSlot + 8 * field, base, used[row]!);
      else output[base + (field >> 3)]! |= 1 << (field & 7);
    }
  });
}

function cellWriter(column: Column, output: Buffer, view: DataView): CellWriter {
  const { type, values, offsets } = column;
  if (offsets) {
    const writePayload = payloadWriter(column, output, view);
    return (row, slot, base, used) => {
      const bytes = writePayload(row, base + used);
      view.setInt32(slot, bytes, true);
      view.setInt32(slot + 4, used, true);
      return padded(bytes);
    };
  }
  const words = values.BYTES_PER_ELEMENT === 8 ? wordsOf(values) : undefined;
  return (row, slot) => {
    if (words) {
      view.setInt32(slot, words[2 * row]!, true);
      view.setInt32(slot + 4, words[2 * row + 1]!, true);
    } else if (type.kind === 'int') view.setInt32(slot, values[row] as number, true);
    else output[slot] = values[row] as number;
    return 0;
  };
}

function payloadWriter(
  { values, offsets, elements }: Column,
  output: Buffer,
  view: DataView,
): (row: number, at: number) => number {
  if (!elements) {
    return (row, at) => {
      copyBytes(values as Uint8Array, offsets![row]!, offsets![row + 1]!, output, at);
      return offsets![row + 1]! - offsets![row]!;
    };
  }
  const write = cellWriter(elements, output, view);
  return (row, at) => {
    const first = offsets![row]!;
    const count = offsets![row + 1]! - first;
    const firstSlot = at + 8 + bitmapBytes(count);
    let used = arrayHeadBytes(elements.type, count);
    view.setInt32(at, count, true);
    for (let i = 0; i < count; i++) {
      if (isValid(elements, first + i))
        used += write(first + i, firstSlot + i * slotBytes(elements.type), at, used);
      else output[at + 8 + (i >> 3)]! |= 1 << (i & 7);
    }
    return used;
  };
}

/** Turns buffers of whole records into batches. Many small buffers share a batch. */
export function* decodeRows(types: readonly DataType[], buffers: Iterable<Buffer>): Generator<Batch> {
  const firstSlot = bitmapBytes(types.length);
  let builders: ColumnBuilder[] = [];
  let length = 0;
  const batch = (): Batch => ({ length, columns: builders.map((builder) => builder.finish()) });

  for (const input of buffers) {
    const view = new DataView(input.buffer, input.byteOffset, input.length);
    for (let at = 0; at < input.length; at += LENGTH_PREFIX + view.getInt32(at)) {
      if (length++ === 0) builders = types.map((type) => new ColumnBuilder(type, BATCH_ROWS));
      const base = at + LENGTH_PREFIX;
      for (let field = 0; field < types.length; field++) {
        if (input[base + (field >> 3)]! & (1 << (field & 7))) builders[field]!.push(null);
        else readCell(builders[field]!, input, view, base + firstSlot + 8 * field, base);
      }
      if (length < BATCH_ROWS) continue;
      yield batch();
      length = 0;
    }
  }
  if (length > 0) yield batch();
}

function readCell(builder: ColumnBuilder, input: Buffer, view: DataView, slot: number, base: number): void {
  const { kind } = builder.type;
  if (kind === 'bigint') builder.push(view.getBigInt64(slot, true));
  else if (kind === 'int') builder.push(view.getInt32(slot, true));
  else if (kind === 'double') builder.push(view.getFloat64(slot, true));
  else if (kind === 'boolean') builder.push(input[slot] === 1);
  else {
    const at = base + view.getInt32(slot + 4, true);
    if (kind === 'string') builder.pushBytes(input, at, at + view.getInt32(slot, true));
    else readArray(builder, input, view, at);
  }
}

function readArray(builder: ColumnBuilder, input: Buffer, view: DataView, at: number): void {
  const elements = builder.elements!;
  const count = view.getInt32(at, true);
  const firstSlot = at + 8 + bitmapBytes(count);
  for (let i = 0; i < count; i++) {
    if (input[at + 8 + (i >> 3)]! & (1 << (i & 7))) elements.push(null);
    else readCell(elements, input, view, firstSlot + i * slotBytes(elements.type), at);
  }
  // The elements are in place, so this only closes the row after them.
  builder.push([]);
}
