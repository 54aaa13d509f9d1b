/** What each fold does, one value at a time. The commonest also have loops over columns, in operators/aggregate/folds.ts. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { compareValues } from '../../columns/compare.js';
import { type DataType, typeName, type Value } from '../../data-type.js';
import { fitsPrecision } from '../../values/decimal.js';
import type { FoldName } from './folds.js';
import { addPair, addValue, mergeComoments, mergeMoments, NO_COMOMENTS, NO_MOMENTS } from './moments.js';

/** The state is undefined until the first value, and no value is NULL. A step may change the state in place. */
export interface Reducer<State = unknown> {
  step(state: State | undefined, value: Value): State;
  result(state: State | undefined): Value;
}

type Values = readonly Value[];

/** `type` is that of the fold's result. */
export function reducerOf(name: FoldName, type: DataType): Reducer {
  switch (name) {
    case 'count':
      return { step: (count = 0) => (count as number) + 1, result: (count = 0) => BigInt(count as number) };
    case 'sum':
    case 'add':
      return type.kind === 'double' ? from<number>(0, (a, b: number) => a + b) : exactSum(type);
    case 'min':
      return keeping((kept, value) => compareValues(value, kept) < 0);
    case 'max':
      return keeping((kept, value) => compareValues(value, kept) > 0);
    case 'first':
      return keeping(() => false);
    case 'last':
      return keeping(() => true);
    case 'min_by':
      return keeping((kept, value) => compareValues((value as Values)[1]!, (kept as Values)[1]!) <= 0);
    case 'max_by':
      return keeping((kept, value) => compareValues((value as Values)[1]!, (kept as Values)[1]!) >= 0);
    case 'bit_and':
      return bitwise((a, b) => a & b);
    case 'bit_or':
      return bitwise((a, b) => a | b);
    case 'bit_xor':
      return bitwise((a, b) => a ^ b);
    case 'list':
      return LIST;
    case 'set':
      return SET;
    case 'merge_lists':
      return ofElements(LIST);
    case 'merge_sets':
      return ofElements(SET);
    case 'moments':
      return from(NO_MOMENTS, addValue);
    case 'merge_moments':
      return from(NO_MOMENTS, mergeMoments);
    case 'comoments':
      return from(NO_COMOMENTS, addPair);
    case 'merge_comoments':
      return from(NO_COMOMENTS, mergeComoments);
  }
}

function from<State extends Value>(
  start: State,
  next: (state: State, value: never) => State,
): Reducer<State> {
  return { step: (state, value) => next(state ?? start, value as never), result: (state) => state ?? null };
}

function keeping(replaces: (kept: Value, value: Value) => boolean): Reducer<Value> {
  return {
    step: (kept, value) => (kept === undefined || replaces(kept, value) ? value : kept),
    result: (kept) => kept ?? null,
  };
}

/** JavaScript's bitwise operators take two numbers as they take two bigints. */
function bitwise(combine: (a: bigint, b: bigint) => bigint): Reducer<bigint> {
  return {
    step: (bits, value) => (bits === undefined ? (value as bigint) : combine(bits, value as bigint)),
    result: (bits) => bits ?? null,
  };
}

function exactSum(type: DataType): Reducer<bigint> {
  return {
    step: (sum, value) => (sum ?? 0n) + BigInt(value as number | bigint),
    result: (sum) => (sum === undefined ? null : checkedSum(sum, type)),
  };
}

export function checkedSum(sum: bigint, type: DataType): bigint {
  if (type.kind === 'decimal' ? fitsPrecision(sum, type.precision) : BigInt.asIntN(64, sum) === sum)
    return sum;
  throw new SqlError(`[ARITHMETIC_OVERFLOW] The sum overflows ${typeName(type).toUpperCase()}`);
}

const LIST: Reducer<Value[]> = {
  step(list = [], value) {
    list.push(value);
    return list;
  },
  result: (list) => list ?? null,
};

/** A Map compares arrays by identity, so those are keyed by their text. */
const SET: Reducer<Map<Value, Value>> = {
  step: (set = new Map<Value, Value>(), value) =>
    set.set(typeof value === 'object' ? textOf(value) : value, value),
  result: (set) => (set ? [...set.values()] : null),
};

function textOf(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return value !== null && typeof value === 'object' ? `[${value.map(textOf).join()}]` : String(value);
}

function ofElements<State>(reducer: Reducer<State>): Reducer<State | undefined> {
  return {
    step: (state, elements) =>
      (elements as Values).reduce((next, element) => reducer.step(next, element), state),
    result: (state) => reducer.result(state),
  };
}
