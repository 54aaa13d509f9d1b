import { batchOf } from '../columns/builder.js';
import type { Batch } from '../columns/column.js';
import { rowComparator } from '../columns/compare.js';
import { hashRows } from '../columns/murmur3.js';
import type { Value } from '../data-type.js';
import { type Expression, type SortKey, valuesOf } from '../expressions/expression.js';
import { evaluateAll } from '../expressions/kernel.js';

export type Partitioner = { readonly count: number } & (
  | { readonly kind: 'single' }
  | { readonly kind: 'roundRobin' }
  | { readonly kind: 'hash'; readonly keys: readonly Expression[] }
  /** Partition `i` takes the keys after `bounds[i - 1]`, up to and including `bounds[i]`. */
  | { readonly kind: 'range'; readonly order: readonly SortKey[]; readonly bounds: readonly Value[][] }
);

/** Gives the function that names each row's reducer in one map task. */
export function reducerAssigner(partitioner: Partitioner, mapIndex: number): (batch: Batch) => Int32Array {
  const { count } = partitioner;
  switch (partitioner.kind) {
    case 'single':
      return ({ length }) => new Int32Array(length);
    case 'roundRobin': {
      let turn = mapIndex;
      return ({ length }) => new Int32Array(length).map(() => turn++ % count);
    }
    case 'hash':
      return (batch) =>
        hashRows(evaluateAll(partitioner.keys, batch)).map((hash) => ((hash % count) + count) % count);
    case 'range': {
      const keys = valuesOf(partitioner.order);
      const bounds = batchOf(
        keys.map(({ type }) => type),
        partitioner.bounds,
      );
      return (batch) => {
        const compare = rowComparator(evaluateAll(keys, batch).columns, bounds.columns, partitioner.order);
        return new Int32Array(batch.length).map((_, row) => {
          let [low, high] = [0, bounds.length];
          while (low < high) {
            const middle = (low + high) >> 1;
            if (compare(row, middle) > 0) low = middle + 1;
            else high = middle;
          }
          return low;
        });
      };
    }
  }
}
