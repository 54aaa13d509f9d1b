import { type DataType, isWideDecimal, type Value } from '../data-type.js';

export type Values = Uint8Array | Int32Array | BigInt64Array | Float64Array;

/** Arrow's layout, in the few widths of `Storage`. Columns are never changed once built. */
export interface Column {
  readonly type: DataType;
  readonly length: number;
  /** One bit for each row, set unless the row is NULL. Absent when no row is NULL. */
  readonly validity?: Uint8Array;
  /** One entry for each row, or for strings all their UTF-8 bytes, as a Buffer. Empty if nested. */
  readonly values: Values;
  /** For decimals: the bits above the 64 in `values`, which then are unsigned. Absent when no row needs them. */
  readonly highs?: BigInt64Array;
  /** For strings, arrays and maps: row `i` spans from `offsets[i]` to `offsets[i + 1]`. */
  readonly offsets?: Int32Array;
  readonly elements?: Column;
  /** For structs: one column for each member, as long as the struct's column, and NULL wherever the struct is NULL. */
  readonly members?: readonly Column[];
}

export interface Batch {
  readonly length: number;
  readonly columns: readonly Column[];
}

/** Large enough to hide the cost of a call, small enough to stay in the processor's cache. */
export const BATCH_ROWS = 4096;

export type Storage = 'byte' | 'int32' | 'int64' | 'float64' | 'bytes' | 'list' | 'struct';

const STORAGE: Readonly<Record<DataType['kind'], Storage>> = {
  void: 'byte',
  boolean: 'byte',
  tinyint: 'int32',
  smallint: 'int32',
  int: 'int32',
  date: 'int32',
  bigint: 'int64',
  decimal: 'int64',
  timestamp: 'int64',
  timestamp_ntz: 'int64',
  interval: 'int64',
  float: 'float64',
  double: 'float64',
  string: 'bytes',
  binary: 'bytes',
  array: 'list',
  map: 'list',
  struct: 'struct',
};

export const storageOf = ({ kind }: DataType): Storage => STORAGE[kind];
export const encodingOf = ({ kind }: DataType): BufferEncoding => (kind === 'binary' ? 'latin1' : 'utf8');

export function allocate(type: DataType, length: number): Values {
  const storage = storageOf(type);
  if (storage === 'int32') return new Int32Array(length);
  if (storage === 'int64') return new BigInt64Array(length);
  if (storage === 'float64') return new Float64Array(length);
  return Buffer.alloc(storage === 'list' || storage === 'struct' ? 0 : length);
}

/** Whether each value is one or two words of an integer. */
export const holdsIntegers = (type: DataType): boolean =>
  ['int32', 'int64'].includes(storageOf(type)) && !isWideDecimal(type);

/** Exact below 2^53, and rounded from there on. */
export function integerAt(words: Int32Array, isLong: boolean, row: number): number {
  return isLong ? words[2 * row + 1]! * 2 ** 32 + (words[2 * row]! >>> 0) : words[row]!;
}

export function isValid({ validity }: Column, row: number): boolean {
  return isSet(validity, row);
}

/** For hot loops. Columns come in many shapes, so reading a property of one at every row is slow. */
export function isSet(validity: Uint8Array | undefined, row: number): boolean {
  return validity === undefined || (validity[row >> 3]! & (1 << (row & 7))) !== 0;
}

export function allValid(length: number): Uint8Array {
  return new Uint8Array((length + 7) >> 3).fill(0xff);
}

export function setNull(validity: Uint8Array, row: number): void {
  validity[row >> 3]! &= ~(1 << (row & 7));
}

/** The 32-bit words of a numeric column. BIGINTs are copied as words, so that no bigint object is allocated. */
export function wordsOf({ buffer, byteOffset, byteLength }: Values): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength >> 2);
}

export function valueAt(column: Column, row: number): Value {
  if (!isValid(column, row)) return null;
  const { type, values, highs, offsets, elements, members } = column;
  if (members) return members.map((member) => valueAt(member, row));
  if (highs) return (highs[row]! << 64n) + BigInt.asUintN(64, values[row] as bigint);
  if (!offsets) return type.kind === 'boolean' ? values[row] === 1 : values[row]!;
  const [start, end] = [offsets[row]!, offsets[row + 1]!];
  if (!elements) return (values as Buffer).toString(encodingOf(type), start, end);
  return Array.from({ length: end - start }, (_, i) => valueAt(elements, start + i));
}

/** The memory that a column's arrays take. */
export function columnBytes({ validity, values, highs, offsets, elements, members = [] }: Column): number {
  const own = [validity, values, highs, offsets].reduce((sum, array) => sum + (array?.byteLength ?? 0), 0);
  return (elements ? [elements] : members).reduce((sum, child) => sum + columnBytes(child), own);
}

export function batchBytes({ columns }: Batch): number {
  return columns.reduce((sum, column) => sum + columnBytes(column), 0);
}

export function sumOf(sizes: Int32Array): number {
  let sum = 0;
  for (let row = 0; row < sizes.length; row++) sum += sizes[row]!;
  return sum;
}

/** The row numbers from `start` up to but excluding `end`. */
export function rowRange(start: number, end: number): Int32Array {
  const rows = new Int32Array(end - start);
  for (let i = 0; i < rows.length; i++) rows[i] = start + i;
  return rows;
}

/** The row numbers below `length` that pass a test. */
export function rowsWhere(length: number, test: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(length);
  let count = 0;
  for (let row = 0; row < length; row++) if (test(row)) rows[count++] = row;
  return rows.subarray(0, count);
}

/** Copies a few bytes by hand, because making a view for `set` costs more than they do. */
export function copyBytes(from: Uint8Array, start: number, end: number, to: Uint8Array, at: number): void {
  if (end - start > 48) to.set(new Uint8Array(from.buffer, from.byteOffset + start, end - start), at);
  else for (let i = start; i < end; i++) to[at++] = from[i]!;
}
