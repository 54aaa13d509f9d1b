import { ColumnBuilder } from '../../columns/builder.js';
import { type Batch, BATCH_ROWS, type Column, columnBytes, rowRange } from '../../columns/column.js';
import { cellComparator } from '../../columns/compare.js';
import { hashRows } from '../../columns/murmur3.js';
import type { DataType } from '../../data-type.js';
import type { KeyTable } from './key-table.js';

const EMPTY = -1;
const FIRST_SLOTS = 256;

/**
 * A table for keys of any types. Rows first find a slot by their hash alone, and are then compared with the slot's
 * key a column at a time. The few rows that differ probe again from the next slot.
 */
export class RowTable implements KeyTable {
  size = 0;
  private readonly keys: readonly ColumnBuilder[];
  /** Pairs of a key's number and its hash. At most half are in use. */
  private slots = new Int32Array(2 * FIRST_SLOTS).fill(EMPTY);

  constructor(types: readonly DataType[]) {
    this.keys = types.map((type) => new ColumnBuilder(type));
  }

  get bytes(): number {
    return this.finish().reduce((sum, key) => sum + 2 * columnBytes(key), 24 * this.size);
  }

  lookUp(batch: Batch, add: boolean): Int32Array {
    const { length, columns } = batch;
    const hashes = hashRows(batch);
    const numbers = new Int32Array(length);
    const probes = new Int32Array(length);
    for (let start = 0; start < length; start += BATCH_ROWS) {
      let rows = rowRange(start, Math.min(start + BATCH_ROWS, length));
      while (add && 4 * (this.size + rows.length) > this.slots.length) this.grow();
      for (; rows.length > 0; rows = this.differing(columns, rows, numbers))
        this.probe(add ? columns : undefined, rows, hashes, probes, numbers);
    }
    return numbers;
  }

  finish(): Column[] {
    return this.keys.map((key) => key.finish());
  }

  /**
   * `probes` counts the slots that each row has passed. Given `newKeys`, a row that reaches an empty slot is inserted
   * there.
   */
  private probe(
    newKeys: readonly Column[] | undefined,
    rows: Int32Array,
    hashes: Int32Array,
    probes: Int32Array,
    numbers: Int32Array,
  ): void {
    const { slots, keys } = this;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      const hash = hashes[row]!;
      let at: number;
      do at = (home(hash, slots) + 2 * probes[row]!++) & (slots.length - 1);
      while (slots[at] !== EMPTY && slots[at + 1] !== hash);
      if (newKeys && slots[at] === EMPTY) {
        for (let key = 0; key < keys.length; key++) keys[key]!.pushFrom(newKeys[key]!, row);
        slots[at] = this.size++;
        slots[at + 1] = hash;
      }
      numbers[row] = slots[at]!;
    }
  }

  private differing(columns: readonly Column[], rows: Int32Array, numbers: Int32Array): Int32Array {
    const differing = new Set<number>();
    this.finish().forEach((key, index) => {
      const compare = cellComparator(columns[index]!, key);
      for (let i = 0; i < rows.length; i++) {
        const row = rows[i]!;
        if (numbers[row] !== EMPTY && compare(row, numbers[row]!) !== 0) differing.add(row);
      }
    });
    return Int32Array.from(differing).sort();
  }

  private grow(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(2 * old.length).fill(EMPTY));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from] === EMPTY) continue;
      let at = home(old[from + 1]!, slots);
      while (slots[at] !== EMPTY) at = (at + 2) & (slots.length - 1);
      slots[at] = old[from]!;
      slots[at + 1] = old[from + 1]!;
    }
  }
}

/** Takes the hash's high bits: a shuffle has already made the low ones alike within a task. */
function home(hash: number, slots: Int32Array): number {
  return (hash >>> (Math.clz32(slots.length) + 1)) & ~1;
}
