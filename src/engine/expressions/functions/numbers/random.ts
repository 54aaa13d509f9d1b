/** The functions whose value depends on the task and on how many rows came before. */
import { randomInt } from 'node:crypto';
import { hashLong } from '../../../columns/murmur3.js';
import { BIGINT, DOUBLE, INT, isIntegral } from '../../../data-type.js';
import { literal } from '../../expression.js';
import { partitionIndex } from '../../partition-index.js';
import { type FunctionTable, type ScalarFunction, takes } from '../definition.js';

const MURMUR_ARRAY_SEED = 0x3c074a61;

/** Standard Murmur3 of a long's eight bytes, the high ones first. */
function hashBigEndian(value: bigint, seed: number): number {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt.asUintN(64, value));
  return hashLong(Int32Array.of(bytes.readInt32LE(0), bytes.readInt32LE(4)), 0, seed);
}

/** Spark's xorshift generator, so that a seed gives the same numbers as on Spark. */
function uniform(seed: bigint): () => number {
  let low = hashBigEndian(seed, MURMUR_ARRAY_SEED);
  let high = hashBigEndian(seed, low);
  const next = (bits: number): number => {
    high ^= (high << 21) | (low >>> 11);
    low ^= low << 21;
    low ^= high >>> 3;
    high ^= (high << 4) | (low >>> 28);
    low ^= low << 4;
    return low & ((1 << bits) - 1);
  };
  return () => (next(26) * 2 ** 27 + next(27)) / 2 ** 53;
}

/** Marsaglia's polar method, which makes two values at a time. */
function gaussian(seed: bigint): () => number {
  const random = uniform(seed);
  const ready: number[] = [];
  return () => {
    while (ready.length === 0) {
      const [x, y] = [2 * random() - 1, 2 * random() - 1];
      const square = x * x + y * y;
      const factor = Math.sqrt((-2 * Math.log(square)) / square);
      if (square > 0 && square < 1) ready.push(y * factor, x * factor);
    }
    return ready.pop()!;
  };
}

let seeds: (() => number) | undefined;

export const newSeed = (): bigint => BigInt(seeds ? Math.floor(seeds() * 2 ** 47) : randomInt(2 ** 47));

/** Each time that `resolve` runs with one `origin`, the calls in it get the same seeds. */
export function withSeedsFrom<T>(origin: bigint, resolve: () => T): T {
  const outer = seeds;
  seeds = uniform(origin);
  try {
    return resolve();
  } finally {
    seeds = outer;
  }
}

type Seed = bigint | number | null;

/** Restarts a sequence in each partition. Below a coalesce, one task computes several partitions. */
function perPartition<T>(start: (index: bigint, seed?: Seed) => () => T): (seed?: Seed) => T {
  let current: { index: number; next: () => T } | undefined;
  return (seed) => {
    const index = partitionIndex();
    if (current?.index !== index) current = { index, next: start(BigInt(index), seed) };
    return current.next();
  };
}

/** A call without a seed gets one of its own, so that a task that runs again draws the same numbers. */
function seeded(name: string, generator: (seed: bigint) => () => number): ScalarFunction {
  return {
    expand: (args, apply) => (args.length === 0 ? apply(name, literal(newSeed(), BIGINT)) : undefined),
    resolve: (types, [seed]) =>
      types.length === 1 && seed?.kind === 'literal' && (isIntegral(seed.type) || seed.value === null)
        ? { parameters: types, returns: DOUBLE }
        : undefined,
    implement: () => perPartition((index, seed) => generator(BigInt(seed ?? 0) + index)),
    constantAt: 0,
    nulls: 'removes',
    isRandom: true,
  };
}

export const RANDOM: FunctionTable = {
  rand: seeded('rand', uniform),
  randn: seeded('randn', gaussian),
  spark_partition_id: { resolve: takes([], INT), implement: () => partitionIndex, isRandom: true },
  monotonically_increasing_id: {
    resolve: takes([], BIGINT),
    implement: () =>
      perPartition((index) => {
        let next = index << 33n;
        return () => next++;
      }),
    isRandom: true,
  },
};
