/**
 * A radix sort, on unsigned words that sort in the same order as the keys. Where the words cover only the start of a
 * key, as with long strings, a comparator orders the rows that are still tied.
 */
import type { Direction } from '../sql/ast.js';
import { type Batch, type Column, isValid, rowRange, storageOf, wordsOf } from './column.js';
import { rowComparator } from './compare.js';

/** With more, a pass writes to more places at once than the processor's cache holds. */
const MAX_DIGIT_BITS = 12;
const SIGN = 0x80000000;
const MAX_STRING_WORDS = 4;
/** With fewer rows, clearing the counters of a radix pass costs more than the pass saves. */
const MIN_RADIX_ROWS = 48;

/** Each array has one word for each row, and the first is the most significant. */
interface Words {
  readonly words: Uint32Array[];
  readonly isWhole: boolean;
}

/** The row numbers in sorted order. The sort is stable. */
export function sortRows({ length, columns }: Batch, directions: readonly Direction[]): Int32Array {
  const { words, isWhole } =
    length < MIN_RADIX_ROWS ? { words: [], isWhole: false } : keyWords(columns, directions);
  const rows = words.reduceRight(sortByWord, rowRange(0, length));
  if (isWhole) return rows;

  const compare = rowComparator(columns, columns, directions);
  for (let start = 0, end = 1; start < length; start = end++) {
    while (end < length && isTied(words, rows[start]!, rows[end]!)) end++;
    if (end - start > 1) rows.set(Array.from(rows.subarray(start, end)).sort(compare), start);
  }
  return rows;
}

function isTied(words: readonly Uint32Array[], a: number, b: number): boolean {
  for (const word of words) if (word[a] !== word[b]) return false;
  return true;
}

/** Overwrites `rows`. */
function sortByWord(rows: Int32Array, word: Uint32Array): Int32Array {
  const { length } = rows;
  const byRow = new Int32Array(word.buffer, word.byteOffset, length);
  const varying = varyingBits(byRow);
  if (varying === 0) return rows;

  const lowest = 31 - Math.clz32(varying & -varying);
  const bits = 32 - Math.clz32(varying) - lowest;
  const digitBits = Math.ceil(bits / Math.ceil(bits / MAX_DIGIT_BITS));
  let keys = inOrder(byRow, rows);
  let spareRows: Int32Array = new Int32Array(length);
  let spareKeys: Int32Array = new Int32Array(length);
  for (let shift = lowest; shift < lowest + bits; shift += digitBits) {
    distribute(keys, rows, shift, digitStarts(keys, shift, digitBits), spareKeys, spareRows);
    [keys, spareKeys, rows, spareRows] = [spareKeys, keys, spareRows, rows];
  }
  return rows;
}

function varyingBits(keys: Int32Array): number {
  const first = keys[0]!;
  let varying = 0;
  for (let i = 0; i < keys.length; i++) varying |= keys[i]! ^ first;
  return varying;
}

function inOrder(keys: Int32Array, rows: Int32Array): Int32Array {
  const ordered = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) ordered[i] = keys[rows[i]!]!;
  return ordered;
}

/** Where the first key with each digit goes. */
function digitStarts(keys: Int32Array, shift: number, bits: number): Int32Array {
  const starts = new Int32Array(1 << bits);
  const mask = starts.length - 1;
  for (let i = 0; i < keys.length; i++) starts[(keys[i]! >>> shift) & mask]!++;
  for (let digit = 0, at = 0; digit <= mask; digit++) {
    const count = starts[digit]!;
    starts[digit] = at;
    at += count;
  }
  return starts;
}

function distribute(
  keys: Int32Array,
  rows: Int32Array,
  shift: number,
  next: Int32Array,
  toKeys: Int32Array,
  toRows: Int32Array,
): void {
  const mask = next.length - 1;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i]!;
    const row = rows[i]!;
    const at = next[(key >>> shift) & mask]!++;
    toKeys[at] = key;
    toRows[at] = row;
  }
}

function keyWords(columns: readonly Column[], directions: readonly Direction[]): Words {
  const all: Uint32Array[] = [];
  for (const [key, column] of columns.entries()) {
    const { descending, nullsFirst } = directions[key]!;
    const { words, isWhole } = valueWords(column);
    if (descending)
      for (const word of words) for (let row = 0; row < word.length; row++) word[row] = ~word[row]!;
    if (column.validity) {
      const flags = new Uint32Array(column.length);
      for (let row = 0; row < flags.length; row++) {
        const isPresent = isValid(column, row);
        flags[row] = Number(isPresent === nullsFirst);
        if (!isPresent) for (const word of words) word[row] = 0;
      }
      all.push(flags);
    }
    all.push(...words);
    if (!isWhole) return { words: all, isWhole };
  }
  return { words: all, isWhole: true };
}

function valueWords(column: Column): Words {
  const { type, length, values, highs } = column;
  switch (storageOf(type)) {
    case 'byte':
    case 'int32': {
      const word = new Uint32Array(length);
      for (let row = 0; row < length; row++) word[row] = (values[row] as number) ^ SIGN;
      return { words: [word], isWhole: true };
    }
    case 'int64': {
      const low = highs ? undefined : lowWordsIfSmall(wordsOf(values), length);
      if (low) return { words: [low], isWhole: true };
      const words = [...(highs ? halves(highs, length) : []), ...halves(values, length)];
      for (let row = 0; row < length; row++) words[0]![row]! ^= SIGN;
      return { words, isWhole: true };
    }
    case 'float64':
      return { words: doubleWords(values as Float64Array, length), isWhole: true };
    case 'bytes':
      return stringWords(column);
    default:
      return { words: [], isWhole: false };
  }
}

/** Most longs are ids that lie between 0 and 2^32. */
function lowWordsIfSmall(words: Int32Array, length: number): Uint32Array | undefined {
  const low = new Uint32Array(length);
  for (let row = 0; row < length; row++) {
    if (words[2 * row + 1] !== 0) return undefined;
    low[row] = words[2 * row]!;
  }
  return low;
}

function halves(values: Column['values'], length: number): [high: Uint32Array, low: Uint32Array] {
  const words = wordsOf(values);
  const [high, low] = [new Uint32Array(length), new Uint32Array(length)];
  for (let row = 0; row < length; row++) {
    low[row] = words[2 * row]!;
    high[row] = words[2 * row + 1]!;
  }
  return [high, low];
}

/** The bits of a double order as its magnitude does. The two zeros are equal, and NaN is last. */
function doubleWords(values: Float64Array, length: number): Uint32Array[] {
  const [high, low] = halves(values, length);
  for (let row = 0; row < length; row++) {
    const value = values[row]!;
    if (Number.isNaN(value)) high[row] = low[row] = ~0;
    else if (value >= 0) high[row]! |= SIGN;
    else {
      high[row] = ~high[row]!;
      low[row] = ~low[row]!;
    }
  }
  return [high, low];
}

/** The bytes after those that all the strings start with, padded with zeros, and then the length. */
function stringWords(column: Column): Words {
  const { length } = column;
  const [bytes, offsets] = [column.values as Uint8Array, column.offsets!];
  const lengths = new Uint32Array(length);
  let [longest, shared, first] = [0, Infinity, -1];
  for (let row = 0; row < length; row++) {
    if (!isValid(column, row)) continue;
    const start = offsets[row]!;
    const size = (lengths[row] = offsets[row + 1]! - start);
    if (first < 0) first = start;
    longest = Math.max(longest, size);
    shared = Math.min(shared, size);
    for (let i = 0; i < shared; i++) if (bytes[start + i] !== bytes[first + i]) shared = i;
  }

  const needed = Math.max(Math.ceil((longest - shared) / 4), 0);
  const words = Array.from({ length: Math.min(needed, MAX_STRING_WORDS) }, (_, index) => {
    const word = new Uint32Array(length);
    for (let row = 0; row < length; row++) {
      const start = offsets[row]! + shared + 4 * index;
      let packed = 0;
      for (let at = start; at < start + 4; at++)
        packed = (packed << 8) | (at < offsets[row + 1]! ? bytes[at]! : 0);
      word[row] = packed;
    }
    return word;
  });
  return needed > MAX_STRING_WORDS
    ? { words, isWhole: false }
    : { words: [...words, lengths], isWhole: true };
}
