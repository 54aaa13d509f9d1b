import { type Column, holdsIntegers, integerAt, isSet, wordsOf } from '../../columns/column.js';

/** A key may cost this many bits, which is about what it takes in a hash table. */
const SPAN_PER_KEY = 128;
const FREE_SPAN = 1 << 20;
const MAX_SPAN = 1 << 30;

/**
 * Numbers a fixed set of integers that lie close together, such as ids, without hashing. A bitmap says which integers
 * are present, and a key's number is the count of the keys below it. Neighbouring keys share a cache line.
 */
export class RankTable {
  size = 0;
  /** Pairs of 32 bits of the map, and the count of the bits set ahead of them. */
  private readonly map: Int32Array;

  /** Returns undefined unless the keys are integers that lie close together. */
  static of(keys: Column): RankTable | undefined {
    if (!holdsIntegers(keys.type)) return undefined;
    const [least, most] = boundsOf(keys);
    const span = most - least + 1;
    const isExact = Number.isSafeInteger(least) && Number.isSafeInteger(most);
    const isDense = span <= Math.min(FREE_SPAN + SPAN_PER_KEY * keys.length, MAX_SPAN);
    return isExact && isDense ? new RankTable(keys, least, span) : undefined;
  }

  private constructor(
    { length, values, validity }: Column,
    private readonly least: number,
    private readonly span: number,
  ) {
    const map = (this.map = new Int32Array(2 * Math.ceil(span / 32)));
    const [words, isLong] = [wordsOf(values), values instanceof BigInt64Array];
    for (let row = 0; row < length; row++) {
      const offset = integerAt(words, isLong, row) - least;
      if (isSet(validity, row)) map[2 * (offset >> 5)]! |= 1 << offset;
    }
    for (let at = 0; at < map.length; at += 2) {
      map[at + 1] = this.size;
      this.size += bitCount(map[at]!);
    }
  }

  /** The number of each row's key, or -1 if it is NULL or not in the set. */
  lookUp({ length, values, validity }: Column): Int32Array {
    const { map, least, span } = this;
    const words = wordsOf(values);
    const isLong = values instanceof BigInt64Array;
    const numbers = new Int32Array(length).fill(-1);
    for (let row = 0; row < length; row++) {
      const offset = integerAt(words, isLong, row) - least;
      if (offset < 0 || offset >= span || !isSet(validity, row)) continue;
      const at = 2 * (offset >> 5);
      // With the key's own bit on top, the sign tells if it is set.
      const upToKey = map[at]! << (31 - (offset & 31));
      if (upToKey < 0) numbers[row] = map[at + 1]! + bitCount(upToKey) - 1;
    }
    return numbers;
  }
}

/** The bounds are infinite if the column has no value, and rounded beyond 2^53. */
export function boundsOf({ length, values, validity }: Column): [least: number, most: number] {
  const words = wordsOf(values);
  const isLong = values instanceof BigInt64Array;
  let least = Infinity;
  let most = -Infinity;
  for (let row = 0; row < length; row++) {
    if (!isSet(validity, row)) continue;
    const value = integerAt(words, isLong, row);
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return [least, most];
}

function bitCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
