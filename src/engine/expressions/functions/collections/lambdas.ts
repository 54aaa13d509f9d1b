/** The functions that take a lambda. In a signature, a lambda has the type of its body. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import { compareValues } from '../../../columns/compare.js';
import {
  arrayOf,
  BOOLEAN,
  type DataType,
  INT,
  isOrdered,
  mapOf,
  sameType,
  type Value,
} from '../../../data-type.js';
import { type FunctionTable, overloaded, type Resolver, type ScalarFunction } from '../definition.js';
import { elementOf, takesArray, zip } from './arrays.js';
import { checkedMap, type Entry, entryTypesOf } from './maps.js';

type Items = readonly Value[];
type Lambda = (...values: Value[]) => Value;

/** The signature of a collection and a lambda. `returns` derives the result's type from their types. */
function takesLambda(
  returns: (collection: DataType, body: DataType) => DataType | undefined,
  body?: DataType,
): Resolver {
  return ([collection, given, ...extra]) => {
    if (!collection || !given || extra.length > 0) return undefined;
    const result =
      !body || given.kind === 'void' || sameType(given, body)
        ? returns(collection, body ?? given)
        : undefined;
    return result && { parameters: [collection, body ?? given], returns: result };
  };
}

/** The lambda takes an element, and if `indexed` may take its position too. */
function overElements(indexed: boolean): ScalarFunction['lambda'] {
  return ([array, ...others], count) => {
    const element = others.length === 0 ? elementOf(array) : undefined;
    return element && (indexed && count === 2 ? [element, INT] : [element]);
  };
}

/**
 * One element for which the lambda returns `decisive` decides the result. Without such an element, any NULL makes the
 * result NULL.
 */
function quantifier(decisive: boolean): ScalarFunction {
  const run = (items: Items, test: Lambda): Value => {
    let result: Value = !decisive;
    for (const item of items) {
      const verdict = test(item);
      if (verdict === decisive) return decisive;
      if (verdict === null) result = null;
    }
    return result;
  };
  const resolve = takesLambda((array) => elementOf(array) && BOOLEAN, BOOLEAN);
  return { lambda: overElements(false), resolve, implement: () => run, nulls: 'adds' };
}

const aggregate: ScalarFunction = {
  lambda: ([array, start, merged]) => {
    const element = elementOf(array);
    return element && start && (merged ? [start] : [start, element]);
  },
  resolve: (types) => {
    const [array, start, merged, finished, ...extra] = types;
    const fits = elementOf(array) && start && merged && sameType(start, merged) && extra.length === 0;
    return fits ? { parameters: types, returns: finished ?? start } : undefined;
  },
  implement: () => (items: Items | null, start: Value, merge: Lambda, finish?: Lambda) => {
    if (items === null) return null;
    const merged = items.reduce<Value>((state, item) => merge(state, item), start);
    return finish ? finish(merged) : merged;
  },
  nulls: 'handles',
};

function sortBy(items: Items, compare: Lambda): Value {
  return items.toSorted((a, b) => {
    const order = compare(a, b);
    if (order === null) throw new SqlError('[COMPARATOR_RETURNS_NULL] The lambda of array_sort gave NULL');
    return order as number;
  });
}

const nullsLast = (a: Value, b: Value): number =>
  a === null || b === null ? compareValues(b, a) : compareValues(a, b);

function overEntries(
  resolve: Resolver,
  run: (entries: readonly Entry[], lambda: Lambda) => Value,
): ScalarFunction {
  return {
    lambda: ([map, ...others]) => (others.length === 0 ? entryTypesOf(map) : undefined),
    resolve,
    implement: () => run,
  };
}

function remapped(returns: (key: DataType, value: DataType, body: DataType) => DataType): Resolver {
  return takesLambda((map, body) => {
    const types = entryTypesOf(map);
    return types && returns(...types, body);
  });
}

export const LAMBDAS: FunctionTable = {
  transform: {
    lambda: overElements(true),
    resolve: takesLambda((array, body) => elementOf(array) && arrayOf(body)),
    implement: () => (items: Items, change: Lambda) => items.map(change),
  },
  filter: {
    lambda: overElements(true),
    resolve: takesLambda((array) => elementOf(array) && array, BOOLEAN),
    implement: () => (items: Items, test: Lambda) => items.filter(test),
  },
  exists: quantifier(true),
  forall: quantifier(false),
  aggregate,
  zip_with: {
    lambda: (before) =>
      before.length === 2 && before.every(elementOf) ? before.map((type) => elementOf(type)!) : undefined,
    resolve: (types) =>
      types.length === 3 && types.slice(0, 2).every(elementOf)
        ? { parameters: types, returns: arrayOf(types[2]!) }
        : undefined,
    implement: () => (a: Items, b: Items, merge: Lambda) => zip([a, b]).map((pair) => merge(...pair)),
  },
  array_sort: {
    ...overloaded(
      {
        resolve: takesArray([], (element) => (isOrdered(element) ? arrayOf(element) : undefined)),
        implement: () => (items: Items) => items.toSorted(nullsLast),
      },
      { resolve: takesLambda((array) => elementOf(array) && array, INT), implement: () => sortBy },
    ),
    lambda: ([array, ...others]) => {
      const element = others.length === 0 ? elementOf(array) : undefined;
      return element && [element, element];
    },
  },
  map_filter: overEntries(
    takesLambda((map) => entryTypesOf(map) && map, BOOLEAN),
    (entries, test) => entries.filter((entry) => test(...entry)),
  ),
  transform_keys: overEntries(
    remapped((_, value, body) => mapOf(body, value)),
    (entries, change) => checkedMap(entries.map((entry) => [change(...entry), entry[1]])),
  ),
  transform_values: overEntries(
    remapped((key, _, body) => mapOf(key, body)),
    (entries, change) => entries.map((entry) => [entry[0], change(...entry)]),
  ),
};
