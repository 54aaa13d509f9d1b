/** Reads the records that unsafe-row.ts describes, a column at a time. */
import { fromBigEndian } from '../columns/big-endian.js';
import { ColumnBuilder } from '../columns/builder.js';
import {
  allocate,
  allValid,
  type Batch,
  BATCH_ROWS,
  type Column,
  setNull,
  storageOf,
  wordsOf,
} from '../columns/column.js';
import { gatherBytes } from '../columns/gather-bytes.js';
import { ReusedBuffer } from '../columns/reused-buffer.js';
import { type DataType, isWideDecimal } from '../data-type.js';
import { bitmapBytes, hasPayload, isWholeWords, LENGTH_PREFIX, slotBytes } from './unsafe-row.js';

/** A batch of large rows ends early, so that its size stays in proportion to a task's memory. */
const BATCH_BYTES = 4 * 1024 * 1024;
/** Chunks are joined about this much at a time, which stays in the processor's cache. */
const JOINED_BYTES = 256 * 1024;

interface Records {
  readonly input: Buffer;
  readonly view: DataView;
  /** Where each row starts, after its length. */
  readonly bases: Int32Array;
}

/** Turns a stream of records, in chunks that may end anywhere, into batches. */
export function* decodeRows(types: readonly DataType[], chunks: Iterable<Buffer>): Generator<Batch> {
  const bases = new Int32Array(BATCH_ROWS);
  const joined = new ReusedBuffer();
  let [available, wanted] = [0, JOINED_BYTES];
  for (const chunk of chunks) {
    chunk.copy(joined.take(available + chunk.length, available), available);
    if ((available += chunk.length) < wanted) continue;
    const rest = yield* batchesIn(types, joined.take(available), bases, false);
    available = rest.copy(joined.take(rest.length));
    wanted = Math.max(2 * available, JOINED_BYTES);
  }
  const rest = yield* batchesIn(types, joined.take(available), bases, true);
  if (rest.length > 0) throw new Error('A shuffle block ends in the middle of a record');
}

/** Returns the input that is left over. */
function* batchesIn(
  types: readonly DataType[],
  input: Buffer,
  bases: Int32Array,
  isLast: boolean,
): Generator<Batch, Buffer> {
  for (;;) {
    const view = new DataView(input.buffer, input.byteOffset, input.length);
    const { length, end } = findRecords(view, bases);
    // A batch that more input would fill has to wait for it.
    if (length === 0 || !(isLast || length === BATCH_ROWS || end >= BATCH_BYTES)) return input;
    yield readBatch(types, { input, view, bases: bases.subarray(0, length) });
    input = input.subarray(end);
  }
}

function readBatch(types: readonly DataType[], records: Records): Batch {
  const firstSlot = bitmapBytes(types.length);
  const hasNull = anyNull(records, firstSlot);
  const columns: Column[] = [];
  for (const [field, type] of types.entries())
    columns.push(readColumn(type, records, hasNull, field, firstSlot + 8 * field));
  return { length: records.bases.length, columns };
}

/** Notes where the whole records of one batch start, and returns their number and their end. */
function findRecords(view: DataView, bases: Int32Array): { length: number; end: number } {
  const { byteLength } = view;
  let length = 0;
  let end = 0;
  while (length < bases.length && end < BATCH_BYTES && end + LENGTH_PREFIX <= byteLength) {
    const next = end + LENGTH_PREFIX + view.getInt32(end);
    if (next > byteLength) break;
    bases[length++] = end + LENGTH_PREFIX;
    end = next;
  }
  return { length, end };
}

function anyNull({ view, bases }: Records, bitmapSize: number): boolean {
  let bits = 0;
  for (let at = 0; at < bitmapSize; at += 4)
    for (let row = 0; row < bases.length; row++) bits |= view.getInt32(bases[row]! + at, true);
  return bits !== 0;
}

const isNullAt = (input: Buffer, bitmap: number, field: number): boolean =>
  (input[bitmap + (field >> 3)]! & (1 << (field & 7))) !== 0;

/** The slot of a NULL holds zeros, so the commonest types are read without a look at the bitmap. */
function readColumn(type: DataType, records: Records, hasNull: boolean, field: number, slot: number): Column {
  const { length } = records.bases;
  const validity = hasNull ? readValidity(records, field) : undefined;
  if (storageOf(type) === 'bytes') return { type, length, validity, ...readStrings(records, slot) };
  if (isWholeWords(type) || isWideDecimal(type)) {
    const values = allocate(type, length);
    if (isWholeWords(type)) readWords(records, slot, wordsOf(values));
    if (isWholeWords(type) || readShortDecimals(records, slot, wordsOf(values)))
      return { type, length, validity, values };
  }
  return readCells(type, records, field, slot);
}

function readValidity({ input, bases }: Records, field: number): Uint8Array | undefined {
  let validity: Uint8Array | undefined;
  for (let row = 0; row < bases.length; row++)
    if (isNullAt(input, bases[row]!, field)) setNull((validity ??= allValid(bases.length)), row);
  return validity;
}

function readCells(type: DataType, { input, view, bases }: Records, field: number, slot: number): Column {
  const builder = new ColumnBuilder(type, bases.length);
  const read = cellReader(builder);
  for (const base of bases) {
    if (isNullAt(input, base, field)) builder.push(null);
    else read(input, view, base + slot, base);
  }
  return builder.finish();
}

/** Returns false as soon as a value does not fit in a long. */
function readShortDecimals({ view, bases }: Records, slot: number, words: Int32Array): boolean {
  for (let row = 0; row < bases.length; row++) {
    const size = view.getInt32(bases[row]! + slot, true);
    if (size > 8) return false;
    if (size === 0) continue;
    const start = bases[row]! + view.getInt32(bases[row]! + slot + 4, true);
    let low = view.getInt8(start);
    let high = low >> 31;
    for (let at = start + 1; at < start + size; at++) {
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | view.getUint8(at);
    }
    words[2 * row] = low;
    words[2 * row + 1] = high;
  }
  return true;
}

function readWords({ view, bases }: Records, slot: number, words: Int32Array): void {
  if (words.length === bases.length) {
    for (let row = 0; row < bases.length; row++) words[row] = view.getInt32(bases[row]! + slot, true);
    return;
  }
  for (let row = 0; row < bases.length; row++) {
    words[2 * row] = view.getInt32(bases[row]! + slot, true);
    words[2 * row + 1] = view.getInt32(bases[row]! + slot + 4, true);
  }
}

function readStrings({ input, view, bases }: Records, slot: number): Pick<Column, 'values' | 'offsets'> {
  const offsets = new Int32Array(bases.length + 1);
  const starts = new Int32Array(bases.length);
  for (let row = 0; row < bases.length; row++) {
    offsets[row + 1] = offsets[row]! + view.getInt32(bases[row]! + slot, true);
    starts[row] = bases[row]! + view.getInt32(bases[row]! + slot + 4, true);
  }
  return { values: gatherBytes(input, starts, offsets), offsets };
}

/** Appends the cell whose slot is at `slot`, in a row or array that starts at `base`. */
type CellReader = (input: Buffer, view: DataView, slot: number, base: number) => void;

function readRow(
  builders: readonly ColumnBuilder[],
  readers: readonly CellReader[],
  input: Buffer,
  view: DataView,
  base: number,
): void {
  const firstSlot = base + bitmapBytes(builders.length);
  for (let field = 0; field < builders.length; field++) {
    if (isNullAt(input, base, field)) builders[field]!.push(null);
    else readers[field]!(input, view, firstSlot + 8 * field, base);
  }
}

function cellReader(builder: ColumnBuilder): CellReader {
  const { type } = builder;
  if (hasPayload(type)) {
    const read = payloadReader(builder);
    return (input, view, slot, base) => {
      read(input, view, base + view.getInt32(slot + 4, true), view.getInt32(slot, true));
    };
  }
  const width = slotBytes(type);
  const isDouble = type.kind === 'double';
  const isFloat = type.kind === 'float';
  return (_, view, slot) => {
    const row = builder.addRow();
    const { values } = builder;
    if (width === 8) values[row] = isDouble ? view.getFloat64(slot, true) : view.getBigInt64(slot, true);
    else if (width === 4) values[row] = isFloat ? view.getFloat32(slot, true) : view.getInt32(slot, true);
    else values[row] = width === 2 ? view.getInt16(slot, true) : view.getInt8(slot);
  };
}

function payloadReader(
  builder: ColumnBuilder,
): (input: Buffer, view: DataView, at: number, bytes: number) => void {
  const { offsets, elements, members } = builder;
  if (members) {
    const readers = members.map(cellReader);
    return (input, view, at) => {
      readRow(members, readers, input, view, at);
      builder.addRow();
    };
  }
  if (!offsets)
    return (input, _, at, bytes) => {
      builder.push(fromBigEndian(input, at, at + bytes));
    };
  if (!elements)
    return (input, _, at, bytes) => {
      builder.pushBytes(input, at, at + bytes);
    };

  const [read, width] = [cellReader(elements), slotBytes(elements.type)];
  return (input, view, at) => {
    const count = view.getInt32(at, true);
    const firstSlot = at + 8 + bitmapBytes(count);
    for (let i = 0; i < count; i++) {
      if (isNullAt(input, at + 8, i)) elements.push(null);
      else read(input, view, firstSlot + i * width, at);
    }
    // The elements are in place, so this only closes the row after them.
    builder.push([]);
  };
}
