/** Making columns out of the rows of others. */
import type { DataType } from '../data-type.js';
import { checkColumnBytes } from './builder.js';
import {
  allocate,
  allValid,
  type Batch,
  BATCH_ROWS,
  type Column,
  isSet,
  isValid,
  rowRange,
  setNull,
  storageOf,
  type Values,
} from './column.js';
import { gatherBytes } from './gather-bytes.js';
import { slice } from './slice.js';

/**
 * The given rows, in the given order. Row -1 becomes NULL, which is how outer joins pad. Pass `isPadded` as false if
 * no row is -1.
 */
export function take(column: Column, rows: Int32Array, isPadded = true): Column {
  const { type, highs, members } = column;
  const { length } = rows;
  const validity = column.validity || (isPadded && hasPadding(rows)) ? takeValidity(column, rows) : undefined;
  if (column.offsets) return { type, length, validity, ...takeSpans(column, rows) };
  if (members)
    return { type, length, validity, values: column.values, members: members.map((m) => take(m, rows)) };
  const values = takeValues(column.values, rows, allocate(type, length));
  return {
    type,
    length,
    validity,
    values,
    highs: highs && takeValues(highs, rows, new BigInt64Array(length)),
  };
}

function takeValidity({ validity: source }: Column, rows: Int32Array): Uint8Array | undefined {
  let validity: Uint8Array | undefined;
  for (let i = 0; i < rows.length; i++)
    if (rows[i]! < 0 || !isSet(source, rows[i]!)) setNull((validity ??= allValid(rows.length)), i);
  return validity;
}

function hasPadding(rows: Int32Array): boolean {
  let signs = 0;
  for (let i = 0; i < rows.length; i++) signs |= rows[i]!;
  return signs < 0;
}

/** Each width has a function of its own, which V8 compiles for that one kind of array. */
function takeValues<T extends Values>(values: Values, rows: Int32Array, taken: T): T {
  if (values instanceof Uint8Array) takeBytes(values, rows, taken as Uint8Array);
  else if (values instanceof Int32Array) takeWords(values, rows, taken as Int32Array);
  else takeLongs(longsOf(values), rows, longsOf(taken));
  return taken;
}

const longsOf = ({ buffer, byteOffset, length }: Values): BigInt64Array =>
  new BigInt64Array(buffer, byteOffset, length);

function takeBytes(from: Uint8Array, rows: Int32Array, to: Uint8Array): void {
  for (let i = 0; i < rows.length; i++) if (rows[i]! >= 0) to[i] = from[rows[i]!]!;
}

function takeWords(from: Int32Array, rows: Int32Array, to: Int32Array): void {
  for (let i = 0; i < rows.length; i++) if (rows[i]! >= 0) to[i] = from[rows[i]!]!;
}

function takeLongs(from: BigInt64Array, rows: Int32Array, to: BigInt64Array): void {
  for (let i = 0; i < rows.length; i++) if (rows[i]! >= 0) to[i] = from[rows[i]!]!;
}

function takeSpans(column: Column, rows: Int32Array): Pick<Column, 'values' | 'offsets' | 'elements'> {
  const from = column.offsets!;
  const starts = new Int32Array(rows.length);
  const offsets = new Int32Array(rows.length + 1);
  let size = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    if (row >= 0) size += from[row + 1]! - (starts[i] = from[row]!);
    offsets[i + 1] = size;
  }
  checkColumnBytes(size);
  if (!column.elements) return { values: gatherBytes(column.values as Uint8Array, starts, offsets), offsets };

  const positions = new Int32Array(size);
  for (let i = 0; i < rows.length; i++)
    for (let at = offsets[i]!; at < offsets[i + 1]!; at++) positions[at] = starts[i]! + at - offsets[i]!;
  return { values: column.values, offsets, elements: take(column.elements, positions) };
}

export function takeRows({ columns }: Batch, rows: Int32Array): Batch {
  const isPadded = hasPadding(rows);
  return { length: rows.length, columns: columns.map((column) => take(column, rows, isPadded)) };
}

/** The rows from `start` up to but excluding `end`, sharing their memory. */
export function sliceRows(batch: Batch, start: number, end = batch.length): Batch {
  if (end - start === batch.length) return batch;
  return { length: end - start, columns: batch.columns.map((column) => slice(column, start, end)) };
}

export function* takeInBatches(batch: Batch, rows: Int32Array, size = BATCH_ROWS): Generator<Batch> {
  for (let start = 0; start < rows.length; start += size)
    yield takeRows(batch, rows.subarray(start, start + size));
}

/** Splits a batch that is too long to pass to the next operator. */
export function inBatches(batch: Batch): Iterable<Batch> {
  if (batch.length > 2 * BATCH_ROWS) return takeInBatches(batch, rowRange(0, batch.length));
  return batch.length > 0 ? [batch] : [];
}

export function concatenate(types: readonly DataType[], input: Iterable<Batch>): Batch {
  const batches = [...input].filter(({ length }) => length > 0);
  if (batches.length === 1) return batches[0]!;
  const length = batches.reduce((sum, batch) => sum + batch.length, 0);
  const columns = types.map((type, i) =>
    concatenateColumns(
      type,
      batches.map((batch) => batch.columns[i]!),
    ),
  );
  return { length, columns };
}

function concatenateColumns(type: DataType, parts: readonly Column[]): Column {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const validity = parts.some((part) => part.validity) ? concatenateValidity(length, parts) : undefined;
  const storage = storageOf(type);
  if (storage === 'bytes' || storage === 'list')
    return { type, length, validity, ...concatenateSpans(type, length, parts) };

  const values = allocate(type, length);
  if (type.kind === 'struct') {
    const members = type.members.map((member, i) =>
      concatenateColumns(
        member.type,
        parts.map((part) => part.members![i]!),
      ),
    );
    return { type, length, validity, values, members };
  }
  const highs = parts.some((part) => part.highs) ? new BigInt64Array(length) : undefined;
  let at = 0;
  for (const part of parts) {
    values.set(part.values.subarray(0, part.length) as never, at);
    highs?.set(part.highs ?? (part.values as BigInt64Array).map((low) => low >> 63n), at);
    at += part.length;
  }
  return { type, length, validity, values, highs };
}

function concatenateValidity(length: number, parts: readonly Column[]): Uint8Array {
  const validity = allValid(length);
  let at = 0;
  for (const part of parts) {
    if (part.validity)
      for (let row = 0; row < part.length; row++) if (!isValid(part, row)) setNull(validity, at + row);
    at += part.length;
  }
  return validity;
}

function concatenateSpans(
  type: DataType,
  length: number,
  parts: readonly Column[],
): Pick<Column, 'values' | 'offsets' | 'elements'> {
  const offsets = new Int32Array(length + 1);
  let at = 0;
  const spans = parts.map((part) => {
    const from = part.offsets!;
    const shift = offsets[at]! - from[0]!;
    checkColumnBytes(shift + from[part.length]!);
    for (let row = 1; row <= part.length; row++) offsets[++at] = from[row]! + shift;
    return [from[0]!, from[part.length]!] as const;
  });
  if (!('element' in type)) {
    const values = Buffer.concat(parts.map((part, i) => (part.values as Uint8Array).subarray(...spans[i]!)));
    return { values, offsets };
  }
  const elements = parts.map(({ elements }, i) => {
    const [start, end] = spans[i]!;
    return end - start === elements!.length ? elements! : take(elements!, rowRange(start, end));
  });
  return { values: allocate(type, 0), offsets, elements: concatenateColumns(type.element, elements) };
}
