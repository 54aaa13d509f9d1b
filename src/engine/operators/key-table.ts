import { ColumnBuilder } from '../columns/builder.js';
import type { Batch } from '../columns/column.js';
import { rowComparator } from '../columns/compare.js';
import { hashRows } from '../columns/murmur3.js';
import type { DataType } from '../data-type.js';

const EMPTY = -1;

/** Numbers distinct keys from 0, in an open-addressing hash table. NULL equals NULL here. */
export class KeyTable {
  readonly keys: readonly ColumnBuilder[];
  size = 0;
  /** Pairs of a key's number and its hash. At most half are in use. */
  private slots = new Int32Array(2 * 256).fill(EMPTY);

  constructor(types: readonly DataType[]) {
    this.keys = types.map((type) => new ColumnBuilder(type));
  }

  /** The number of each row's key. A key not seen before is added if `add`, and otherwise gives -1. */
  lookUp(batch: Batch, add: boolean): Int32Array {
    const compare = rowComparator(batch.columns, this.keys);
    return hashRows(batch).map((hash, row) => {
      const { slots } = this;
      let at = home(hash, slots);
      for (; slots[at] !== EMPTY; at = (at + 2) & (slots.length - 1))
        if (slots[at + 1] === hash && compare(row, slots[at]!) === 0) return slots[at]!;
      if (!add) return EMPTY;

      for (let key = 0; key < this.keys.length; key++) this.keys[key]!.pushFrom(batch.columns[key]!, row);
      slots[at] = this.size++;
      slots[at + 1] = hash;
      if (4 * this.size > slots.length) this.grow();
      return this.size - 1;
    });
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
