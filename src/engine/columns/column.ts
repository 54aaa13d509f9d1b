import type { DataType, Value } from '../data-type.js';

export type Values = Uint8Array | Int32Array | BigInt64Array | Float64Array;

/** Arrow's layout, except that a boolean takes a byte. Columns are never changed once built. */
export interface Column {
  readonly type: DataType;
  readonly length: number;
  /** One bit for each row, set unless it is NULL. Absent when no row is. */
  readonly validity?: Uint8Array;
  /** One entry for each row, or for strings all their UTF-8 bytes, as a Buffer. Empty for arrays. */
  readonly values: Values;
  /** For strings and arrays: row `i` spans from `offsets[i]` to `offsets[i + 1]`. */
  readonly offsets?: Int32Array;
  readonly elements?: Column;
}

export interface Batch {
  readonly length: number;
  readonly columns: readonly Column[];
}

/** Large enough to hide the cost of a call, small enough to stay in the processor's cache. */
export const BATCH_ROWS = 4096;

export function allocate({ kind }: DataType, length: number): Values {
  if (kind === 'int') return new Int32Array(length);
  if (kind === 'bigint') return new BigInt64Array(length);
  if (kind === 'double') return new Float64Array(length);
  return Buffer.alloc(kind === 'array' ? 0 : length);
}

export function isValid({ validity }: Column, row: number): boolean {
  return validity === undefined || (validity[row >> 3]! & (1 << (row & 7))) !== 0;
}

export function allValid(length: number): Uint8Array {
  return new Uint8Array((length + 7) >> 3).fill(0xff);
}

export function setNull(validity: Uint8Array, row: number): void {
  validity[row >> 3]! &= ~(1 << (row & 7));
}

/** The 32-bit words of a numeric column, through which BIGINTs move without becoming objects. */
export function wordsOf({ buffer, byteOffset, byteLength }: Values): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength >> 2);
}

export function valueAt(column: Column, row: number): Value {
  if (!isValid(column, row)) return null;
  const { type, values, offsets, elements } = column;
  if (!offsets) return type.kind === 'boolean' ? values[row] === 1 : values[row]!;
  const [start, end] = [offsets[row]!, offsets[row + 1]!];
  if (!elements) return (values as Buffer).toString('utf8', start, end);
  return Array.from({ length: end - start }, (_, i) => valueAt(elements, start + i));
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
