/**
 * The running state of one fold for every group. The commonest are classes, since V8 drops a closure's compiled code
 * at a full collection once no such closure is left, which is after every task.
 */
import { ColumnBuilder, grown } from '../../columns/builder.js';
import {
  allocate,
  allValid,
  type Column,
  columnBytes,
  integerAt,
  isSet,
  setNull,
  storageOf,
  valueAt,
  type Values,
  wordsOf,
} from '../../columns/column.js';
import { BIGINT, type DataType, isWideDecimal } from '../../data-type.js';
import { collects, type Fold, foldType } from '../../expressions/aggregates/folds.js';
import { checkedSum, reducerOf } from '../../expressions/aggregates/reducers.js';

export interface FoldState {
  /** Folds row `i` of `input` into group `groups[i]`, of `size` groups so far. NULLs are skipped. */
  update(input: Column, groups: Int32Array, size: number): void;
  finish(size: number): Column;
  /** An estimate of its memory, where that is more than a number for each group. */
  bytes?(size: number): number;
}

const WORD = 2 ** 32;
/** The header of an object on the JavaScript heap, and a pointer to it. */
const OBJECT_BYTES = 32;

export function startFold(fold: Fold): FoldState {
  const { name } = fold;
  const type = foldType(fold);
  if (name === 'count') return new Count();
  if (name === 'sum' || name === 'add')
    return type.kind === 'double' ? new DoubleSum(type) : new ExactSum(type);
  const isNumber = ['byte', 'int32', 'int64', 'float64'].includes(storageOf(type)) && !isWideDecimal(type);
  return isNumber && (name === 'min' || name === 'max') ? extreme(type, name === 'max') : reducing(fold);
}

function atLeast<T extends Values>(values: T, size: number): T {
  return size > values.length ? grown(values, 2 * size) : values;
}

/** A group that saw no value is NULL. */
function columnOf(type: DataType, length: number, values: Values, seen: Uint8Array): Column {
  let validity: Uint8Array | undefined;
  for (let group = 0; group < length; group++)
    if (!seen[group]) setNull((validity ??= allValid(length)), group);
  return { type, length, validity, values: values.subarray(0, length) };
}

function asBigints(integers: Float64Array): BigInt64Array {
  const values = new BigInt64Array(integers.length);
  const words = wordsOf(values);
  for (let i = 0; i < integers.length; i++) {
    words[2 * i] = integers[i]!;
    words[2 * i + 1] = Math.floor(integers[i]! / WORD);
  }
  return values;
}

function largestIn(sums: Float64Array): number {
  let largest = 0;
  for (let i = 0; i < sums.length; i++) largest = Math.max(largest, Math.abs(sums[i]!));
  return largest;
}

class Count implements FoldState {
  private counts = new Float64Array(1);

  update({ validity }: Column, groups: Int32Array, size: number): void {
    const counts = (this.counts = atLeast(this.counts, size));
    for (let row = 0; row < groups.length; row++) if (isSet(validity, row)) counts[groups[row]!]!++;
  }

  finish(length: number): Column {
    return { type: BIGINT, length, values: asBigints(this.counts.subarray(0, length)) };
  }
}

class DoubleSum implements FoldState {
  private sums = new Float64Array(1);
  private seen = new Uint8Array(1);

  constructor(private readonly type: DataType) {}

  update(input: Column, groups: Int32Array, size: number): void {
    const sums = (this.sums = atLeast(this.sums, size));
    const seen = (this.seen = atLeast(this.seen, size));
    const { validity } = input;
    const values = input.values as Float64Array;
    for (let row = 0; row < groups.length; row++) {
      if (!isSet(validity, row)) continue;
      seen[groups[row]!] = 1;
      sums[groups[row]!]! += values[row]!;
    }
  }

  finish(length: number): Column {
    return columnOf(this.type, length, this.sums, this.seen);
  }
}

/** Adds in doubles while the sum is exact, and moves a larger sum into a bigint carry. */
class ExactSum implements FoldState {
  private sums = new Float64Array(1);
  private seen = new Uint8Array(1);
  private readonly carries = new Map<number, bigint>();

  constructor(private readonly type: DataType) {}

  update(input: Column, groups: Int32Array, size: number): void {
    const sums = (this.sums = atLeast(this.sums, size));
    const seen = (this.seen = atLeast(this.seen, size));
    const { validity } = input;
    const words = wordsOf(input.values);
    const isLong = input.values instanceof BigInt64Array;
    const limit = input.highs ? -1 : Number.MAX_SAFE_INTEGER;
    for (let row = 0; row < groups.length; row++) {
      if (!isSet(validity, row)) continue;
      const group = groups[row]!;
      const value = integerAt(words, isLong, row);
      const sum = sums[group]! + value;
      seen[group] = 1;
      if (Math.abs(value) <= limit && Math.abs(sum) <= limit) sums[group] = sum;
      else {
        this.carries.set(group, this.exactly(group) + BigInt(valueAt(input, row) as number | bigint));
        sums[group] = 0;
      }
    }
  }

  finish(length: number): Column {
    const { type, seen } = this;
    const sums = this.sums.subarray(0, length);
    const bound = type.kind === 'decimal' ? 10 ** type.precision : Infinity;
    if (this.carries.size === 0 && largestIn(sums) < bound)
      return columnOf(type, length, asBigints(sums), seen);
    const output = new ColumnBuilder(type, length);
    for (let group = 0; group < length; group++)
      output.push(seen[group] ? checkedSum(this.exactly(group), type) : null);
    return output.finish();
  }

  bytes(): number {
    return 2 * OBJECT_BYTES * this.carries.size;
  }

  private exactly(group: number): bigint {
    return BigInt(this.sums[group]!) + (this.carries.get(group) ?? 0n);
  }
}

function extreme(type: DataType, isMax: boolean): FoldState {
  let [state, seenState] = [allocate(type, 1), new Uint8Array(1)];
  return {
    update(input, groups, size) {
      const best = (state = atLeast(state, size));
      const seen = (seenState = atLeast(seenState, size));
      const { values, validity } = input;
      for (let row = 0; row < groups.length; row++) {
        if (!isSet(validity, row)) continue;
        const group = groups[row]!;
        const value = values[row]!;
        const kept = best[group]!;
        // NaN is the greatest of all.
        if (seen[group] === 0 || (isMax ? value > kept || value !== value : value < kept || kept !== kept))
          best[group] = value;
        seen[group] = 1;
      }
    },
    finish: (length) => columnOf(type, length, state, seenState),
  };
}

function reducing(fold: Fold): FoldState {
  const type = foldType(fold);
  const reducer = reducerOf(fold.name, type);
  const states: unknown[] = [];
  let [rows, bytes] = [0, 0];
  return {
    update(input, groups, size) {
      while (states.length < size) states.push(undefined);
      for (let row = 0; row < groups.length; row++) {
        const value = valueAt(input, row);
        if (value !== null) states[groups[row]!] = reducer.step(states[groups[row]!], value);
      }
      rows += groups.length;
      bytes += columnBytes(input) + OBJECT_BYTES * (input.elements ?? input).length;
    },
    finish(length) {
      const output = new ColumnBuilder(type, length);
      for (let group = 0; group < length; group++) output.push(reducer.result(states[group]));
      return output.finish();
    },
    bytes: (size) => (collects(fold.name) || rows <= size ? bytes : Math.ceil((bytes / rows) * size)),
  };
}
