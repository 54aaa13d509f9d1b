/** The values of a page that are not NULL, from their encoding into the engine's column of their type. */
import type { Encoding } from 'hyparquet';
import * as delta from 'hyparquet/src/delta.js';
import { ColumnBuilder } from '../../../columns/builder.js';
import { type Column, wordsOf } from '../../../columns/column.js';
import { decimalColumn } from '../../../columns/decimal-words.js';
import { BINARY } from '../../../data-type.js';
import { microsOfNanos } from '../footer.js';
import { rebased } from '../hybrid-calendar.js';
import { annotationOf, type Leaf } from '../schema.js';
import { HybridReader } from './rle-hybrid.js';

const WIDTHS: Partial<Record<string, number>> = { INT32: 4, FLOAT: 4, INT64: 8, DOUBLE: 8, INT96: 12 };
const JULIAN_DAY_OF_EPOCH = 2_440_588;
const MICROS_PER_DAY = 86_400_000_000n;

export function decodeValues(leaf: Leaf, encoding: Encoding, bytes: Buffer, length: number): Column {
  const column = decodeStored(leaf, encoding, bytes, length);
  return leaf.calendar ? rebased(column, leaf.calendar) : column;
}

function decodeStored(leaf: Leaf, encoding: Encoding, bytes: Buffer, length: number): Column {
  if (length === 0) return new ColumnBuilder(leaf.type, 0).finish();
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  switch (encoding) {
    case 'PLAIN':
      return decodePlain(leaf, bytes, length);
    case 'RLE': {
      const values = Buffer.from(new HybridReader(bytes.subarray(4), 1, 2).read(length));
      return { type: leaf.type, length, values };
    }
    case 'BYTE_STREAM_SPLIT':
      return decodePlain(leaf, interleaved(bytes, length), length);
    case 'DELTA_BINARY_PACKED': {
      const integers = leaf.element.type === 'INT32' ? new Int32Array(length) : new BigInt64Array(length);
      delta.deltaBinaryUnpack(reader, length, integers);
      return fromWords(leaf, wordsOf(integers), length);
    }
    case 'DELTA_BYTE_ARRAY':
    case 'DELTA_LENGTH_BYTE_ARRAY': {
      const parts = new Array<Uint8Array>(length);
      (encoding === 'DELTA_BYTE_ARRAY' ? delta.deltaByteArray : delta.deltaLengthByteArray)(
        reader,
        length,
        parts,
      );
      const builder = new ColumnBuilder(BINARY, length);
      for (const part of parts) builder.pushBytes(part, 0, part.length);
      const { values, offsets } = builder.finish();
      return fromByteArrays(leaf, values as Buffer, offsets!);
    }
    default:
      throw new Error(`the bundled engine does not support the encoding ${encoding}`);
  }
}

function decodePlain(leaf: Leaf, bytes: Buffer, length: number): Column {
  const { type: physical = '', type_length = 0 } = leaf.element;
  const width =
    physical === 'BOOLEAN' ? 1 / 8 : physical === 'BYTE_ARRAY' ? 4 : (WIDTHS[physical] ?? type_length);
  if (bytes.length < width * length) throw new Error('a page is cut short');

  if (physical === 'BYTE_ARRAY') return fromByteArrays(leaf, ...withoutLengths(bytes, length));
  if (physical === 'BOOLEAN') {
    const values = Buffer.alloc(length);
    for (let i = 0; i < length; i++) values[i] = (bytes[i >> 3]! >> (i & 7)) & 1;
    return { type: leaf.type, length, values };
  }
  const used = bytes.subarray(0, width * length);
  if (physical !== 'FIXED_LEN_BYTE_ARRAY')
    return fromWords(leaf, wordsOf(used.byteOffset % 8 === 0 ? used : new Uint8Array(used)), length);
  const offsets = new Int32Array(length + 1).map((_, i) => i * width);
  return fromByteArrays(leaf, used, offsets);
}

/** Closes the gaps in place, which is safe because nothing else reads the page. */
function withoutLengths(bytes: Buffer, length: number): [Buffer, Int32Array] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const offsets = new Int32Array(length + 1);
  let to = 0;
  for (let i = 1, from = 0; i <= length; i++) {
    const size = view.getInt32(from, true);
    from += 4;
    const end = from + size;
    if (size < 0 || end > bytes.length) throw new Error('a page is damaged');
    if (size > 128) {
      bytes.copyWithin(to, from, end);
      [from, to] = [end, to + size];
    }
    for (; from + 4 <= end; from += 4, to += 4) view.setInt32(to, view.getInt32(from, true), true);
    while (from < end) bytes[to++] = bytes[from++]!;
    offsets[i] = to;
  }
  return [bytes.subarray(0, to), offsets];
}

function interleaved(streams: Buffer, length: number): Buffer {
  const width = Math.floor(streams.length / length);
  const bytes = Buffer.alloc(streams.length);
  for (let stream = 0; stream < width; stream++)
    for (let i = 0; i < length; i++) bytes[i * width + stream] = streams[stream * length + i]!;
  return bytes;
}

function fromWords({ type, element }: Leaf, words: Int32Array, length: number): Column {
  const { buffer, byteOffset } = words;
  const column = (values: Column['values']): Column => ({ type, length, values });
  const longs = (): BigInt64Array => new BigInt64Array(buffer, byteOffset, length);

  switch (annotationOf(element) ?? '') {
    case 'DECIMAL':
      return element.type === 'INT32' ? decimalColumn(type, length, words, 1) : column(longs());
    case 'UINT_32':
      return column(new BigInt64Array(zeroExtended(words, 1).buffer));
    case 'UINT_64':
      return decimalColumn(type, length, zeroExtended(words, 2), 4);
    case 'TIMESTAMP_MILLIS':
      return column(longs().map((millis) => millis * 1000n));
    case 'TIMESTAMP_NANOS':
      return column(longs().map(microsOfNanos));
  }
  switch (element.type) {
    case 'INT32':
      return column(words);
    case 'FLOAT':
      return column(new Float64Array(new Float32Array(buffer, byteOffset, length)));
    case 'DOUBLE':
      return column(new Float64Array(buffer, byteOffset, length));
    case 'INT96':
      return column(fromJulianDays(words, length));
    default:
      return column(longs());
  }
}

/** Doubles the width of unsigned integers, so that they read the same as signed ones. */
function zeroExtended(words: Int32Array, wordsPerValue: number): Int32Array {
  const wider = new Int32Array(2 * words.length);
  for (let i = 0; i < words.length; i++) wider[2 * i - (i % wordsPerValue)] = words[i]!;
  return wider;
}

/** Spark's default timestamp: the nanoseconds of the day, then the day. */
function fromJulianDays(words: Int32Array, length: number): BigInt64Array {
  const micros = new BigInt64Array(length);
  for (let i = 0; i < length; i++) {
    const nanos = (words[3 * i]! >>> 0) + words[3 * i + 1]! * 2 ** 32;
    micros[i] =
      BigInt(words[3 * i + 2]! - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + BigInt(Math.floor(nanos / 1000));
  }
  return micros;
}

function fromByteArrays({ type }: Leaf, values: Buffer, offsets: Int32Array): Column {
  const length = offsets.length - 1;
  if (type.kind !== 'decimal') return { type, length, values, offsets };
  // From big-endian of any width to little-endian of 16 bytes.
  const bytes = new Uint8Array(16 * length);
  for (let i = 0; i < length; i++) {
    const start = offsets[i]!;
    const sign = values[start]! & 0x80 ? 0xff : 0;
    for (let to = 16 * i, from = offsets[i + 1]! - 1; to < 16 * i + 16; to++, from--)
      bytes[to] = from >= start ? values[from]! : sign;
  }
  return decimalColumn(type, length, wordsOf(bytes), 4);
}
