/** One element of an array, a map or a struct. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import { compareValues } from '../../../columns/compare.js';
import { commonType, INT, sameType, typeName, type Value } from '../../../data-type.js';
import {
  type FunctionTable,
  given,
  overloaded,
  type Resolver,
  type ScalarFunction,
  shorthand,
  takes,
} from '../definition.js';
import { takesArray } from './arrays.js';
import { type Entry, entryTypesOf } from './maps.js';
import { memberOf } from './structs.js';

type Items = readonly Value[];

const byKey: ScalarFunction = {
  resolve: given((type) => {
    const [key, value] = entryTypesOf(type) ?? [];
    return key && takes([type, key], value!);
  }),
  implement: () => (entries: Entry[], key: Value) =>
    entries.find((entry) => compareValues(entry[0], key) === 0)?.[1] ?? null,
};

function outOfBounds(items: Items, index: number): never {
  throw new SqlError(
    `[INVALID_ARRAY_INDEX] The index ${index} is outside an array of ${items.length} elements`,
  );
}

function lookup(
  find: (items: Items, index: number) => Value | undefined,
  onMissing: (items: Items, index: number) => null,
): ScalarFunction {
  const run = (items: Items, index: number): Value => {
    const item = find(items, index);
    return item === undefined ? onMissing(items, index) : item;
  };
  return {
    ...overloaded({ resolve: takesArray([INT], (element) => element), implement: () => run }, byKey),
    nulls: 'adds',
  };
}

const fromZero = (items: Items, index: number): Value | undefined => items[index];

function fromOne(items: Items, index: number): Value | undefined {
  if (index === 0) throw new SqlError('[INVALID_INDEX_OF_ZERO] element_at counts from 1, or back from -1');
  return items.at(index > 0 ? index - 1 : index);
}

/** Unlike `[]`, these take no index or key that a cast could change. */
function withoutNarrowing(lookUp: ScalarFunction): ScalarFunction {
  const resolve: Resolver = (types, args) => {
    const signature = lookUp.resolve!(types, args);
    const wanted = signature?.parameters[1];
    const common = wanted && commonType([wanted, types[1]!]);
    return common && sameType(common, wanted) ? signature : undefined;
  };
  return { ...lookUp, resolve };
}

export const ELEMENTS: FunctionTable = {
  element_at: withoutNarrowing(lookup(fromOne, outOfBounds)),
  try_element_at: withoutNarrowing(lookup(fromOne, () => null)),
  get: lookup(fromZero, () => null),
  /** Both `a[b]` and `a.b`. */
  '[]': {
    ...lookup(fromZero, outOfBounds),
    ...shorthand(2, (_, whole, key) => {
      if (whole.type.kind === 'map' || key.kind !== 'literal' || key.type.kind !== 'string') return undefined;
      const member = memberOf(whole, String(key.value));
      if (member) return member;
      throw new SqlError(`There is no member ${String(key.value)} in ${typeName(whole.type)}`);
    }),
  },
};
