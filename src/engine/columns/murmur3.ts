/** Spark's `hash()`: 32-bit Murmur3 with seed 42, each column's hash seeding the next. */
import { type Batch, type Column, isValid, wordsOf } from './column.js';

const SEED = 42;
const scratch = new Float64Array(1);
const scratchWords = wordsOf(scratch);

export function hashRows({ length, columns }: Batch): Int32Array {
  const hashes = new Int32Array(length).fill(SEED);
  for (const column of columns) {
    const hash = cellHasher(column);
    for (let row = 0; row < length; row++) if (isValid(column, row)) hashes[row] = hash(row, hashes[row]!);
  }
  return hashes;
}

function cellHasher(column: Column): (row: number, seed: number) => number {
  const { type, values, offsets, elements } = column;
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'int':
      return (row, seed) => avalanche(mix(seed, values[row] as number), 4);
    case 'bigint': {
      const words = wordsOf(values);
      return (row, seed) => hashLong(words, 2 * row, seed);
    }
    case 'double':
      return (row, seed) => {
        // Values that compare equal must hash alike: both zeros, and every NaN.
        scratch[0] = (values[row] as number) + 0;
        if (Number.isNaN(scratch[0])) scratchWords.set([0, 0x7ff80000]);
        return hashLong(scratchWords, 0, seed);
      };
    case 'string':
      return (row, seed) => hashBytes(values as Buffer, offsets![row]!, offsets![row + 1]!, seed);
    case 'array': {
      const hash = cellHasher(elements!);
      return (row, seed) => {
        for (let i = offsets![row]!; i < offsets![row + 1]!; i++)
          if (isValid(elements!, i)) seed = hash(i, seed);
        return seed;
      };
    }
  }
}

function hashLong(words: Int32Array, at: number, seed: number): number {
  return avalanche(mix(mix(seed, words[at]!), words[at + 1]!), 8);
}

/** Unlike standard Murmur3, Spark mixes each trailing byte, signed, as if it were a whole word. */
function hashBytes(bytes: Buffer, start: number, end: number, seed: number): number {
  let at = start;
  for (; at + 4 <= end; at += 4) seed = mix(seed, bytes.readInt32LE(at));
  for (; at < end; at++) seed = mix(seed, bytes.readInt8(at));
  return avalanche(seed, end - start);
}

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function mix(hash: number, word: number): number {
  const scrambled = Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
  return (Math.imul(rotate(hash ^ scrambled, 13), 5) + 0xe6546b64) | 0;
}

function avalanche(hash: number, length: number): number {
  hash ^= length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
