/** The running state of one fold for every group. */
import { batchOf, grown } from '../columns/builder.js';
import { type Column, isValid, rowRange, valueAt } from '../columns/column.js';
import { compareValues } from '../columns/compare.js';
import { take } from '../columns/gather.js';
import { BIGINT, type DataType, type Value } from '../data-type.js';
import type { Fold } from '../expressions/aggregates.js';
import { checkedBigint } from '../expressions/functions/arithmetic.js';

export interface FoldState {
  /** Folds row `i` of `input` into group `groups[i]`, of `size` groups so far. NULLs are skipped. */
  update(input: Column, groups: Int32Array, size: number): void;
  finish(size: number): Column;
}

export function startFold({ name, input }: Fold): FoldState {
  if (name === 'count') return count();
  return name === 'sum' ? sum(input.type) : extreme(input.type, name === 'min' ? -1 : 1);
}

function atLeast<T extends Column['values']>(values: T, size: number): T {
  return size > values.length ? grown(values, 2 * size) : values;
}

function count(): FoldState {
  let counts = new Float64Array(1);
  return {
    update(input, groups, size) {
      counts = atLeast(counts, size);
      for (let row = 0; row < groups.length; row++) if (isValid(input, row)) counts[groups[row]!]!++;
    },
    finish: (length) => ({
      type: BIGINT,
      length,
      values: BigInt64Array.from(counts.subarray(0, length), BigInt),
    }),
  };
}

function sum(type: DataType): FoldState {
  let sums = type.kind === 'bigint' ? new BigInt64Array(1) : new Float64Array(1);
  let seen = new Uint8Array(1);
  return {
    update(input, groups, size) {
      const totals = (sums = atLeast(sums, size));
      seen = atLeast(seen, size);
      for (let row = 0; row < groups.length; row++) {
        if (!isValid(input, row)) continue;
        const group = groups[row]!;
        seen[group] = 1;
        if (totals instanceof Float64Array) totals[group]! += input.values[row] as number;
        else totals[group] = checkedBigint(totals[group]! + (input.values[row] as bigint));
      }
    },
    // The sum of no values is NULL.
    finish: (length) =>
      take(
        { type, length, values: sums },
        rowRange(0, length).map((group) => (seen[group] ? group : -1)),
      ),
  };
}

function extreme(type: DataType, sign: -1 | 1): FoldState {
  const best: [Value][] = [[null]];
  return {
    update(input, groups, size) {
      while (best.length < size) best.push([null]);
      for (let row = 0; row < groups.length; row++) {
        const value = valueAt(input, row);
        const cell = best[groups[row]!]!;
        if (value !== null && (cell[0] === null || sign * compareValues(value, cell[0]) > 0)) cell[0] = value;
      }
    },
    finish: (size) => batchOf([type], best.slice(0, size)).columns[0]!,
  };
}
