/** Hashes of any values, each seeding the next. */
import { toBigEndian } from '../../../columns/big-endian.js';
import { batchOf } from '../../../columns/builder.js';
import { encodingOf, storageOf } from '../../../columns/column.js';
import { hashRows } from '../../../columns/murmur3.js';
import {
  BIGINT,
  countsMonths,
  type DataType,
  INT,
  isOrdered,
  isWideDecimal,
  type Value,
} from '../../../data-type.js';
import { xxhash64 } from '../../../values/xxhash64.js';
import { type FunctionTable, type Resolver, typesOf } from '../definition.js';

const SEED = 42n;

const hashable =
  (returns: DataType): Resolver =>
  (types) =>
    types.length > 0 && types.every(isOrdered) ? { parameters: types, returns } : undefined;

function bytesOf(value: Value, type: DataType): Buffer {
  const view = (array: { buffer: ArrayBuffer }): Buffer => Buffer.from(array.buffer);
  if (typeof value === 'string') return Buffer.from(value, encodingOf(type));
  if (isWideDecimal(type)) return toBigEndian(value as bigint);
  // Adding 0 makes -0 hash as 0 does.
  if (type.kind === 'float') return view(Float32Array.of((value as number) + 0));
  if (type.kind === 'double') return view(Float64Array.of((value as number) + 0));
  const isLong = storageOf(type) === 'int64' && !(type.kind === 'interval' && countsMonths(type));
  return view(isLong ? BigInt64Array.of(value as bigint) : Int32Array.of(Number(value)));
}

function mixed(seed: bigint, value: Value, type: DataType): bigint {
  if (value === null) return seed;
  if (typeof value !== 'object') return xxhash64(bytesOf(value, type), seed);
  const typeAt = (i: number): DataType =>
    'members' in type ? type.members[i]!.type : 'element' in type ? type.element : type;
  return value.reduce<bigint>((hash, item, i) => mixed(hash, item, typeAt(i)), seed);
}

export const HASHES: FunctionTable = {
  hash: {
    resolve: hashable(INT),
    implement: ({ args }) => {
      const types = typesOf(args);
      return (...values: Value[]) => hashRows(batchOf(types, [values]))[0]!;
    },
    nulls: 'removes',
  },
  xxhash64: {
    resolve: hashable(BIGINT),
    implement:
      ({ args }) =>
      (...values: Value[]) =>
        values.reduce<bigint>((hash, value, i) => mixed(hash, value, args[i]!.type), SEED),
    nulls: 'removes',
  },
};
