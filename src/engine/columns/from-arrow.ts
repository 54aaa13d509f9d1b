/** From Arrow's columns, as its IPC reader gives them, to the engine's. */
import type * as Arrow from 'apache-arrow';
import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  type DataType,
  DATE,
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  mapOf,
  MAX_PRECISION,
  type Member,
  SMALLINT,
  STRING,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  TINYINT,
  VOID,
} from '../data-type.js';
import { divideFloor } from '../values/decimal.js';
import { loadArrow } from './arrow.js';
import { ColumnBuilder } from './builder.js';
import { type Column, isValid, rowRange, wordsOf } from './column.js';
import { decimalColumn } from './decimal-words.js';
import { concatenate, take } from './gather.js';

/** Indexed by log2 of the width in bytes. An unsigned integer takes the next wider type. */
const INTEGERS = [TINYINT, SMALLINT, INT, BIGINT, decimalOf(20, 0)];
/** Indexed by Arrow's time unit. */
const NANOS = [1_000_000_000n, 1_000_000n, 1000n, 1n];
const MILLIS_PER_DAY = 86_400_000;

/** Returns undefined if the engine has no such type. */
export function fromArrowType(type: Arrow.DataType): DataType | undefined {
  const { DataType: is, IntervalUnit, Precision } = loadArrow();
  if (is.isDictionary(type)) return fromArrowType(type.dictionary as Arrow.DataType);
  if (is.isNull(type)) return VOID;
  if (is.isBool(type)) return BOOLEAN;
  if (is.isInt(type)) return INTEGERS[Math.log2(type.bitWidth / 8) + (type.isSigned ? 0 : 1)];
  if (is.isFloat(type))
    return { [Precision.HALF]: undefined, [Precision.SINGLE]: FLOAT, [Precision.DOUBLE]: DOUBLE }[
      type.precision
    ];
  if (is.isDecimal(type))
    return type.precision <= MAX_PRECISION && type.scale >= 0
      ? decimalOf(type.precision, type.scale)
      : undefined;
  if (is.isUtf8(type) || is.isLargeUtf8(type) || is.isUtf8View(type)) return STRING;
  if (is.isBinary(type) || is.isLargeBinary(type) || is.isBinaryView(type) || is.isFixedSizeBinary(type))
    return BINARY;
  if (is.isDate(type)) return DATE;
  if (is.isTimestamp(type)) return type.timezone ? TIMESTAMP : TIMESTAMP_NTZ;
  if (is.isDuration(type)) return { kind: 'interval', from: 'day', to: 'second' };
  if (is.isInterval(type))
    return type.unit === IntervalUnit.YEAR_MONTH
      ? { kind: 'interval', from: 'year', to: 'month' }
      : undefined;

  const isList = is.isList(type) || is.isLargeList(type) || is.isFixedSizeList(type);
  if (!isList && !is.isStruct(type) && !is.isMap(type)) return undefined;
  const members = (type.children as Arrow.Field<Arrow.DataType>[]).map(({ name, type: own }) => ({
    name,
    type: fromArrowType(own),
  }));
  if (!members.every((member): member is Member => member.type !== undefined)) return undefined;
  if (is.isStruct(type)) return structOf(members);
  const element = members[0]!.type;
  return !isList && element.kind === 'struct'
    ? mapOf(element.members[0]!.type, element.members[1]!.type)
    : arrayOf(element);
}

/** `type` is what `fromArrowType` gives for the data. */
export function fromArrowData(data: Arrow.Data, type: DataType): Column {
  const { DataType: is, Vector } = loadArrow();
  const { length } = data;
  if (type.kind === 'void')
    return { type, length, values: Buffer.alloc(length), validity: new Uint8Array((length + 7) >> 3) };
  const validity = data.nullCount > 0 ? data.nullBitmap : undefined;
  const frame: Column = { type, length, validity, values: Buffer.alloc(0) };
  const withNulls = (column: Column, rows: Int32Array): Column =>
    take(column, validity ? rows.map((row, i) => (isValid(frame, i) ? row : -1)) : rows);

  if (data.dictionary) {
    const parts = data.dictionary.data.map((part: Arrow.Data) => ({
      length: part.length,
      columns: [fromArrowData(part, type)],
    }));
    const dictionary = concatenate([type], parts).columns[0]!;
    const codes = Int32Array.from((data.values as Int32Array).subarray(0, length), Number);
    if (codes.some((code, row) => isValid(frame, row) && !(code >= 0 && code < dictionary.length)))
      throw damaged();
    return withNulls(dictionary, codes);
  }
  if (type.kind === 'struct') {
    const members = type.members.map((member, i) => fromArrowData(data.children[i]!, member.type));
    return {
      ...frame,
      members: members.map((member) => (validity ? withNulls(member, rowRange(0, length)) : member)),
    };
  }
  if ('element' in type) {
    const elements = fromArrowData(data.children[0]!, type.element);
    return { ...frame, elements, offsets: offsetsOf(data, elements.length) };
  }
  if (is.isUtf8View(data.type) || is.isBinaryView(data.type)) {
    const builder = new ColumnBuilder(type, length);
    for (const value of new Vector([data]) as Iterable<string | Uint8Array | null>) {
      if (value instanceof Uint8Array) builder.pushBytes(value, 0, value.length);
      else builder.push(value);
    }
    return builder.finish();
  }
  if (type.kind === 'string' || type.kind === 'binary') {
    const { buffer, byteOffset, byteLength } = data.values as Uint8Array;
    return {
      ...frame,
      values: Buffer.from(buffer, byteOffset, byteLength),
      offsets: offsetsOf(data, byteLength),
    };
  }
  return { ...fixedWidth(data, type), validity };
}

const damaged = (): Error => new Error('a column is damaged');

function offsetsOf({ length, valueOffsets, stride }: Arrow.Data, limit: number): Int32Array {
  const stored = valueOffsets as Int32Array | BigInt64Array | undefined;
  const offsets = new Int32Array(length + 1);
  for (let i = 0, last = 0; i <= length && length > 0; last = offsets[i++]!) {
    const offset = stored ? Number(stored[i]) : i * stride;
    if (!(offset >= last && offset <= Math.min(limit, 2 ** 31 - 1))) throw damaged();
    offsets[i] = offset;
  }
  return offsets;
}

function fixedWidth(data: Arrow.Data, type: DataType): Column {
  const { DataType: is } = loadArrow();
  const { length, type: source } = data;
  const column = (values: Column['values']): Column => ({ type, length, values });
  if (type.kind === 'boolean') {
    const bits = data.values as Uint8Array;
    return column(Buffer.alloc(length).map((_, row) => (bits[row >> 3]! >> (row & 7)) & 1));
  }
  if (is.isDecimal(source))
    return decimalColumn(type, length, wordsOf(data.values as Int32Array), source.bitWidth / 32);
  const stored = (data.values as Int32Array | BigInt64Array).subarray(0, length);
  if (stored.length < length) throw damaged();

  if (type.kind === 'decimal')
    return { ...column(new BigInt64Array(stored as BigInt64Array)), highs: new BigInt64Array(length) };
  if (type.kind === 'float' || type.kind === 'double') return column(new Float64Array(stored as Int32Array));
  if (is.isTimestamp(source) || is.isDuration(source))
    return column((stored as BigInt64Array).map((ticks) => divideFloor(ticks * NANOS[source.unit]!, 1000n)));
  if (stored instanceof BigInt64Array)
    return column(
      type.kind === 'date'
        ? Int32Array.from(stored, (millis) => Math.floor(Number(millis) / MILLIS_PER_DAY))
        : stored,
    );
  return column(
    type.kind === 'bigint' || type.kind === 'interval'
      ? BigInt64Array.from(stored, BigInt)
      : new Int32Array(stored),
  );
}
