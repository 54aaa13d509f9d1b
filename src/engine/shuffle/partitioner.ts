import { batchOf } from '../columns/builder.js';
import type { Batch } from '../columns/column.js';
import { firstWhere, rowComparator } from '../columns/compare.js';
import { hashRows } from '../columns/murmur3.js';
import type { Value } from '../data-type.js';
import { type Expression, type SortKey, valuesOf } from '../expressions/expression.js';
import { evaluateAll } from '../expressions/kernel/kernel.js';

export type Partitioner = { readonly count: number } & (
  | { readonly kind: 'single' }
  | { readonly kind: 'roundRobin' }
  | { readonly kind: 'hash'; readonly keys: readonly Expression[] }
  /** Partition `i` takes the keys after `bounds[i - 1]`, up to and including `bounds[i]`. */
  | { readonly kind: 'range'; readonly order: readonly SortKey[]; readonly bounds: readonly Value[][] }
);

export interface HashedKeys {
  readonly keys: Batch;
  readonly hashes: Int32Array;
}

export interface Assignment {
  readonly reducers: Int32Array;
  /** Under hash partitioning, the keys and hashes that chose the reducers. */
  readonly hashed?: HashedKeys;
}

/** Returns the function that names each row's reducer in one map task. */
export function reducerAssigner(partitioner: Partitioner, mapIndex: number): (batch: Batch) => Assignment {
  const { count } = partitioner;
  switch (partitioner.kind) {
    case 'single':
      return ({ length }) => ({ reducers: new Int32Array(length) });
    case 'roundRobin': {
      let turn = mapIndex;
      return ({ length }) => ({ reducers: new Int32Array(length).map(() => turn++ % count) });
    }
    case 'hash':
      return (batch) => {
        const keys = evaluateAll(partitioner.keys, batch);
        const hashes = hashRows(keys);
        return { reducers: remainders(hashes, count), hashed: { keys, hashes } };
      };
    case 'range': {
      const keys = valuesOf(partitioner.order);
      const bounds = batchOf(
        keys.map(({ type }) => type),
        partitioner.bounds,
      );
      return (batch) => {
        const compare = rowComparator(evaluateAll(keys, batch).columns, bounds.columns, partitioner.order);
        const reducers = new Int32Array(batch.length).map((_, row) =>
          firstWhere(0, bounds.length, (bound) => compare(row, bound) <= 0),
        );
        return { reducers };
      };
    }
  }
}

/** Never negative. In doubles, which are exact here, and quicker than `%` with its branches on the sign. */
function remainders(hashes: Int32Array, count: number): Int32Array {
  const reducers = new Int32Array(hashes.length);
  for (let row = 0; row < hashes.length; row++)
    reducers[row] = hashes[row]! - Math.floor(hashes[row]! / count) * count;
  return reducers;
}
