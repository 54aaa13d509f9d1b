import { grown } from '../../columns/builder.js';
import {
  allValid,
  type Batch,
  type Column,
  isSet,
  setNull,
  storageOf,
  wordsOf,
} from '../../columns/column.js';
import type { DataType } from '../../data-type.js';
import type { KeyTable } from './key-table.js';

const FIRST_SLOTS = 256;
/** A table with more slots than this does not stay in the processor's cache. */
const CACHED_SLOTS = 1 << 15;
/** The number of slots that are prefetched at a time. */
const STRIDE = 512;

/** A table for a single integer key. The key is stored in its slot, so that a look-up touches one cache line. */
export class IntegerTable implements KeyTable {
  size = 0;
  /** Keeps the compiler from dropping the reads of `prefetch`. */
  touched = 0;
  private readonly isLong: boolean;
  private keys: Int32Array = new Int32Array(2 * FIRST_SLOTS);
  /** Triples of a key's number plus one, its low word and its high word. At most half are in use. */
  private slots = new Int32Array(3 * FIRST_SLOTS);
  private shift = Math.clz32(FIRST_SLOTS) + 1;
  private nullKey = -1;

  constructor(private readonly type: DataType) {
    this.isLong = storageOf(type) === 'int64';
  }

  get bytes(): number {
    return 48 * this.size;
  }

  lookUp({ length, columns }: Batch, add: boolean): Int32Array {
    const { values, validity } = columns[0]!;
    const words = wordsOf(values);
    const numbers = new Int32Array(length);
    for (let start = 0; start < length; start += STRIDE) {
      const end = Math.min(start + STRIDE, length);
      while (add && 6 * (this.size + end - start) > this.slots.length) this.grow();
      if (this.slots.length > 3 * CACHED_SLOTS) this.prefetch(words, start, end);
      this.probe(words, validity, start, end, add, numbers);
    }
    return numbers;
  }

  finish(): Column[] {
    const { type, size: length, keys, nullKey } = this;
    const values = this.isLong ? new BigInt64Array(keys.buffer, 0, length) : keys.subarray(0, length);
    const validity = nullKey < 0 ? undefined : allValid(length);
    if (validity) setNull(validity, nullKey);
    return [{ type, length, validity, values }];
  }

  /** Independent reads wait for memory in parallel, while the probes would wait one after another. */
  private prefetch(words: Int32Array, start: number, end: number): void {
    const { slots, shift, isLong } = this;
    let touched = 0;
    for (let row = start; row < end; row++)
      touched |=
        slots[isLong ? home(words[2 * row]!, words[2 * row + 1]!, shift) : home(words[row]!, 0, shift)]!;
    this.touched = touched;
  }

  private probe(
    words: Int32Array,
    validity: Uint8Array | undefined,
    start: number,
    end: number,
    add: boolean,
    numbers: Int32Array,
  ): void {
    const { slots, shift, isLong } = this;
    for (let row = start; row < end; row++) {
      if (!isSet(validity, row)) {
        if (add && this.nullKey < 0) this.nullKey = this.append(0, 0);
        numbers[row] = this.nullKey;
        continue;
      }
      const low = words[isLong ? 2 * row : row]!;
      const high = isLong ? words[2 * row + 1]! : 0;
      const at = slotOf(slots, shift, low, high);
      if (add && slots[at] === 0) {
        slots[at] = this.append(low, high) + 1;
        slots[at + 1] = low;
        slots[at + 2] = high;
      }
      numbers[row] = slots[at]! - 1;
    }
  }

  private append(low: number, high: number): number {
    const { keys, size } = this;
    keys[this.isLong ? 2 * size : size] = low;
    if (this.isLong) keys[2 * size + 1] = high;
    return this.size++;
  }

  private grow(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(2 * old.length));
    const shift = --this.shift;
    this.keys = grown(this.keys, slots.length / 3);
    for (let from = 0; from < old.length; from += 3) {
      if (old[from] === 0) continue;
      const at = slotOf(slots, shift, old[from + 1]!, old[from + 2]!);
      slots[at] = old[from]!;
      slots[at + 1] = old[from + 1]!;
      slots[at + 2] = old[from + 2]!;
    }
  }
}

function home(low: number, high: number, shift: number): number {
  const mixed = Math.imul(low ^ Math.imul(high, 0x85ebca6b), 0x9e3779b1);
  return 3 * (Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> shift);
}

/** The key's slot, or the empty one where it belongs. */
function slotOf(slots: Int32Array, shift: number, low: number, high: number): number {
  let at = home(low, high, shift);
  while (slots[at] !== 0 && (slots[at + 1] !== low || slots[at + 2] !== high))
    at = at + 3 === slots.length ? 0 : at + 3;
  return at;
}
