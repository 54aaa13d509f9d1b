import { SqlError } from '../../../../spark/sql/sql-error.js';
import { compareValues } from '../../../columns/compare.js';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  commonType,
  type DataType,
  INT,
  isOrdered,
  STRING,
  structOf,
  type Value,
  VOID,
} from '../../../data-type.js';
import { join } from '../../../values/code-points.js';
import { keyOf } from '../../../values/value-key.js';
import { literal } from '../../expression.js';
import { extremeOf } from '../conditionals.js';
import {
  type FunctionTable,
  given,
  type Implementation,
  type Resolver,
  type ScalarFunction,
  takes,
  takesAlike,
} from '../definition.js';
import { checkArrayLength, SEQUENCE } from './sequence.js';

type Items = readonly Value[];

/** A bare NULL may stand for an array. */
export const elementOf = (type: DataType | undefined): DataType | undefined =>
  type?.kind === 'array' ? type.element : type?.kind === 'void' ? VOID : undefined;

/** An array, then `others`. */
export function takesArray(
  others: readonly DataType[],
  returns: (element: DataType) => DataType | undefined,
): Resolver {
  return given((type) => {
    const element = elementOf(type);
    const result = element && returns(element);
    return result && takes([arrayOf(element), ...others], result);
  });
}

/** The signature of an array, then `between`, then a value that has a common type with the array's elements. */
function withElement(
  returns: (element: DataType) => DataType,
  run: Implementation,
  between: DataType[] = [],
): ScalarFunction {
  const resolve: Resolver = (types, args) => {
    const element = elementOf(types[0]);
    const common = element && commonType([element, types.at(-1)!]);
    if (!common || types.length !== between.length + 2) return undefined;
    if (common.kind !== 'string' && [element, types.at(-1)!].some(({ kind }) => kind === 'string'))
      return undefined;
    const parameters = [arrayOf(common), ...between, common];
    return takes(between, VOID)(types.slice(1, -1), args) && { parameters, returns: returns(common) };
  };
  return { resolve, implement: () => run };
}

function onTwo(returns: DataType | undefined, run: (a: Items, b: Items) => Value): ScalarFunction {
  const resolve = takesAlike([2, 2], (type) =>
    type.kind === 'array' && isOrdered(type) ? (returns ?? type) : undefined,
  );
  return { resolve, implement: () => run };
}

const ordered = (returns: (element: DataType) => DataType) => (element: DataType) =>
  isOrdered(element) ? returns(element) : undefined;
const indexOf = (items: Items, wanted: Value): number =>
  items.findIndex((item) => compareValues(item, wanted) === 0);

function distinct(items: Items): Value[] {
  const seen = new Set<Value>();
  return items.filter((item) => seen.size < seen.add(keyOf(item)).size);
}

function sift(items: Items, others: Items, keepsShared: boolean): Value[] {
  const keys = new Set(others.map(keyOf));
  return distinct(items).filter((item) => keys.has(keyOf(item)) === keepsShared);
}

function overlap(a: Items, b: Items): boolean | null {
  if (sift(a, b, true).some((item) => item !== null)) return true;
  return a.length > 0 && b.length > 0 && (a.includes(null) || b.includes(null)) ? null : false;
}

function slice(items: Items, start: number, length: number): Items {
  if (start === 0 || length < 0)
    throw new SqlError(
      '[INVALID_PARAMETER_VALUE] slice takes a start other than 0 and a length of at least 0',
    );
  const first = start < 0 ? items.length + start : start - 1;
  return first < 0 ? [] : items.slice(first, first + length);
}

/** Inserting past either end pads the array with NULLs. */
function insert(items: Items | null, position: number | null, item: Value): Value {
  if (items === null || position === null) return null;
  if (position === 0)
    throw new SqlError('[INVALID_INDEX_OF_ZERO] array_insert counts from 1, or back from -1');
  const gap = Array<Value>(Math.max(checkArrayLength(Math.abs(position)) - 1 - items.length, 0)).fill(null);
  const padded = position > 0 ? [...items, ...gap] : [...gap, ...items];
  return padded.toSpliced(position > 0 ? position - 1 : padded.length + position + 1, 0, item);
}

export function zip(arrays: readonly Items[]): Value[][] {
  const length = Math.max(0, ...arrays.map((items) => items.length));
  return Array.from({ length }, (_, i) => arrays.map((items) => items[i] ?? null));
}

function extreme(sign: 1 | -1): ScalarFunction {
  const resolve = takesArray(
    [],
    ordered((element) => element),
  );
  return { resolve, implement: () => (items: Items) => extremeOf(items, sign), nulls: 'adds' };
}

export const ARRAYS: FunctionTable = {
  array: {
    resolve: takesAlike([0, Infinity], arrayOf),
    inline: (_, items) => `[${items.join()}]`,
    nulls: 'removes',
  },
  sequence: SEQUENCE,
  array_repeat: {
    resolve: given((type) => takes([type, INT], arrayOf(type))),
    implement: () => (item: Value, count: number | null) =>
      count === null ? null : Array<Value>(checkArrayLength(Math.max(count, 0))).fill(item),
    nulls: 'handles',
  },
  size: {
    resolve: takesAlike([1, 1], (type) => ('element' in type || type.kind === 'void' ? INT : undefined)),
    inline: (_, [items]) => `${items!}.length`,
  },
  array_contains: {
    ...withElement(
      () => BOOLEAN,
      (items: Items, wanted: Value) => indexOf(items, wanted) >= 0 || (items.includes(null) ? null : false),
    ),
    nulls: 'adds',
  },
  array_position: withElement(
    () => BIGINT,
    (items: Items, wanted: Value) => BigInt(indexOf(items, wanted) + 1),
  ),
  array_remove: withElement(arrayOf, (items: Items, unwanted: Value) =>
    items.filter((item) => compareValues(item, unwanted) !== 0),
  ),
  array_append: {
    ...withElement(arrayOf, (items: Items | null, item: Value) => insert(items, -1, item)),
    nulls: 'handles',
  },
  array_prepend: {
    ...withElement(arrayOf, (items: Items | null, item: Value) => insert(items, 1, item)),
    nulls: 'handles',
  },
  array_insert: { ...withElement(arrayOf, insert, [INT]), nulls: 'handles' },
  array_distinct: { resolve: takesArray([], ordered(arrayOf)), implement: () => distinct },
  array_compact: {
    resolve: takesArray([], arrayOf),
    implement: () => (items: Items) => items.filter((item) => item !== null),
  },
  array_union: onTwo(undefined, (a, b) => distinct([...a, ...b])),
  array_intersect: onTwo(undefined, (a, b) => sift(a, b, true)),
  array_except: onTwo(undefined, (a, b) => sift(a, b, false)),
  arrays_overlap: { ...onTwo(BOOLEAN, overlap), nulls: 'adds' },
  array_max: extreme(1),
  array_min: extreme(-1),
  sort_array: {
    resolve: takesArray([BOOLEAN], ordered(arrayOf)),
    implement: () => (items: Items, ascends: boolean) =>
      items.toSorted(ascends ? compareValues : (a, b) => compareValues(b, a)),
    defaults: { 1: literal(true, BOOLEAN) },
  },
  slice: { resolve: takesArray([INT, INT], arrayOf), implement: () => slice },
  flatten: {
    resolve: takesArray([], (element) => (element.kind === 'array' ? element : undefined)),
    implement: () => (arrays: Value[]) => (arrays.includes(null) ? null : arrays.flat()),
    nulls: 'adds',
  },
  array_join: {
    resolve: takes([arrayOf(STRING), STRING, STRING], STRING, 2),
    implement: () => (items: (string | null)[], separator: string, forNull?: string) =>
      join(
        items.flatMap((item) => item ?? forNull ?? []),
        separator,
      ),
  },
  arrays_zip: {
    resolve: (types) => {
      const members = types.flatMap((type, i) =>
        type.kind === 'array' ? [{ name: String(i), type: type.element }] : [],
      );
      return members.length === types.length
        ? { parameters: types, returns: arrayOf(structOf(members)) }
        : undefined;
    },
    implement:
      () =>
      (...arrays: Items[]) =>
        zip(arrays),
  },
};
