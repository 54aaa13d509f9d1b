import { SqlError } from '../../spark/sql/sql-error.js';
import { type DataType, isWideDecimal, type Value } from '../data-type.js';
import {
  allocate,
  allValid,
  type Batch,
  type Column,
  copyBytes,
  encodingOf,
  isValid,
  setNull,
  storageOf,
  valueAt,
  type Values,
} from './column.js';

/** Arrow's offsets are 32-bit. */
const MAX_COLUMN_BYTES = 2 ** 31 - 1;

export function checkColumnBytes(bytes: number): void {
  if (bytes > MAX_COLUMN_BYTES)
    throw new SqlError('One task holds over 2 GiB of a string or array column; use more partitions');
}

/** A longer copy of a typed array. */
export function grown<T extends Values>(values: T, length: number): T {
  const larger =
    values instanceof Buffer
      ? Buffer.alloc(length)
      : new (values.constructor as new (length: number) => T)(length);
  larger.set(values as never);
  return larger as T;
}

/** A column that grows. It can be read as a column while it does. */
export class ColumnBuilder implements Column {
  length = 0;
  validity?: Uint8Array;
  values: Values;
  highs?: BigInt64Array;
  offsets?: Int32Array;
  readonly elements?: ColumnBuilder;
  readonly members?: readonly ColumnBuilder[];
  private readonly isWide: boolean;

  constructor(
    readonly type: DataType,
    private capacity = 16,
  ) {
    this.values = allocate(type, capacity);
    this.isWide = isWideDecimal(type);
    if ('element' in type) this.elements = new ColumnBuilder(type.element);
    if (this.elements || storageOf(type) === 'bytes') this.offsets = new Int32Array(capacity + 1);
    if (type.kind === 'struct')
      this.members = type.members.map((member) => new ColumnBuilder(member.type, capacity));
  }

  push(value: Value): void {
    const row = this.addRow();
    if (value === null) this.markNull(row);
    else if (this.members)
      this.members.forEach((member, i) => {
        member.push((value as readonly Value[])[i]!);
      });
    else if (this.isWide) this.setWide(row, value as bigint);
    // A typed array stores a boolean as 0 or 1, and any other value already suits the column's type.
    else if (!this.offsets) this.values[row] = value as never;
    else if (typeof value === 'string') {
      const encoding = encodingOf(this.type);
      this.reserve(row, Buffer.byteLength(value, encoding)).write(value, this.offsets[row]!, encoding);
    } else {
      for (const item of value as readonly Value[]) this.elements!.push(item);
      this.offsets[row + 1] = this.elements!.length;
    }
  }

  pushBytes(bytes: Uint8Array, start: number, end: number): void {
    const row = this.addRow();
    copyBytes(bytes, start, end, this.reserve(row, end - start), this.offsets![row]!);
  }

  /** Appends a row of another column without decoding it. Row -1 is NULL. */
  pushFrom(source: Column, from: number): void {
    if (from < 0 || !isValid(source, from)) this.markNull(this.addRow());
    else if (this.isWide) this.push(valueAt(source, from));
    else if (source.offsets && !source.elements)
      this.pushBytes(source.values as Uint8Array, source.offsets[from]!, source.offsets[from + 1]!);
    else {
      const row = this.addRow();
      if (source.members)
        source.members.forEach((member, i) => {
          this.members![i]!.pushFrom(member, from);
        });
      else if (!source.offsets) this.values[row] = source.values[from]!;
      else {
        for (let i = source.offsets[from]!; i < source.offsets[from + 1]!; i++)
          this.elements!.pushFrom(source.elements!, i);
        this.offsets![row + 1] = this.elements!.length;
      }
    }
  }

  finish(): Column {
    const { type, length, validity, offsets } = this;
    const values = this.values.subarray(0, offsets ? offsets[length] : length);
    return {
      type,
      length,
      validity,
      values,
      highs: this.highs?.subarray(0, length),
      offsets: offsets?.subarray(0, length + 1),
      elements: this.elements?.finish(),
      members: this.members?.map((member) => member.finish()),
    };
  }

  /** Returns the new row's number. The caller fills the row, or has already filled the nested builders. */
  addRow(): number {
    if (this.length === this.capacity) {
      this.capacity = 2 * this.capacity + 16;
      if (this.offsets) this.offsets = grown(this.offsets, this.capacity + 1);
      else if (!this.members) this.values = grown(this.values, this.capacity);
      if (this.highs) this.highs = grown(this.highs, this.capacity);
      if (this.validity)
        this.validity = grown(this.validity, (this.capacity + 7) >> 3).fill(0xff, this.validity.length);
    }
    return this.length++;
  }

  private markNull(row: number): void {
    setNull((this.validity ??= allValid(this.capacity)), row);
    if (this.offsets) this.offsets[row + 1] = this.offsets[row]!;
    if (this.members) for (const member of this.members) member.push(null);
  }

  private setWide(row: number, value: bigint): void {
    const lows = this.values as BigInt64Array;
    lows[row] = value;
    if (lows[row] !== value) this.highs ??= lows.map((low) => low >> 63n);
    if (this.highs) this.highs[row] = value >> 64n;
  }

  /** Makes room for the bytes of `row`, and returns the buffer to write them to. */
  private reserve(row: number, bytes: number): Buffer {
    const end = this.offsets![row]! + bytes;
    checkColumnBytes(end);
    if (end > this.values.length) this.values = grown(this.values, Math.min(2 * end, MAX_COLUMN_BYTES));
    this.offsets![row + 1] = end;
    return this.values as Buffer;
  }
}

export function batchOf(types: readonly DataType[], rows: readonly (readonly Value[])[]): Batch {
  const columns = types.map((type, i) => {
    const builder = new ColumnBuilder(type, rows.length);
    for (const row of rows) builder.push(row[i]!);
    return builder.finish();
  });
  return { length: rows.length, columns };
}
