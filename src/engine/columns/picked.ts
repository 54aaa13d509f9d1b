/**
 * Late materialization. A dictionary page, a filter and a join each only select rows from another column. Selections
 * are composed, so a value is copied once, when an operator reads it, and never if its row is dropped first.
 */
import type { DataType } from '../data-type.js';
import type { Batch, Column } from './column.js';
import { take } from './gather.js';

export type Part = Column | Picked;

export class Picked {
  readonly type: DataType;
  readonly mayBeNull: boolean;

  /**
   * @param rows Must not change afterwards.
   * @param isPadded Some of the rows may be -1, for NULL.
   */
  constructor(
    private from: Part,
    private rows: Int32Array | undefined,
    isPadded = false,
  ) {
    this.type = from.type;
    this.mayBeNull = isPadded || mayBeNull(from);
  }

  /** Copies the selected values on first use, and then releases the source column. */
  get column(): Column {
    if (this.rows)
      [this.from, this.rows] = [take(this.origin, this.rowsOfOrigin(), this.mayBeNull), undefined];
    return this.from as Column;
  }

  /** The column that currently holds the values. */
  get origin(): Column {
    return this.from instanceof Picked ? this.from.origin : this.from;
  }

  /** Valid only until `column` has been read. */
  rowsOfOrigin(): Int32Array {
    let rows = this.rows!;
    for (let { from } = this; from instanceof Picked && from.rows; from = from.from)
      rows = compose(from.rows, rows);
    return rows;
  }
}

/** The entries of `inner` that `outer` names. A -1 stays. */
export function compose(inner: Int32Array, outer: Int32Array): Int32Array {
  const rows = new Int32Array(outer.length);
  for (let i = 0; i < rows.length; i++) rows[i] = outer[i]! < 0 ? -1 : inner[outer[i]!]!;
  return rows;
}

/**
 * A batch whose columns may still be selections. Code that does not know about `parts` can use it like any other
 * batch.
 */
class BatchOfParts implements Batch {
  #columns?: readonly Column[];

  constructor(
    readonly length: number,
    readonly parts: readonly Part[],
  ) {}

  get columns(): readonly Column[] {
    return (this.#columns ??= this.parts.map(columnOf));
  }
}

export const batchOfParts = (length: number, parts: readonly Part[]): Batch =>
  new BatchOfParts(length, parts);
export const partsOf = (batch: Batch): readonly Part[] =>
  batch instanceof BatchOfParts ? batch.parts : batch.columns;
export const columnOf = (part: Part): Column => (part instanceof Picked ? part.column : part);
export const columnAt = (batch: Batch, index: number): Column => columnOf(partsOf(batch)[index]!);
export const mayBeNull = (part: Part): boolean =>
  part instanceof Picked ? part.mayBeNull : part.validity !== undefined;

export function pickRows(batch: Batch, rows: Int32Array, isPadded = false): Batch {
  return batchOfParts(
    rows.length,
    partsOf(batch).map((part) => new Picked(part, rows, isPadded)),
  );
}

/** For rows in ascending order, none twice. */
export const keepRows = (batch: Batch, rows: Int32Array): Batch =>
  rows.length === batch.length ? batch : pickRows(batch, rows);
