import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  arrayOf,
  commonType,
  type DataType,
  isOrdered,
  mapOf,
  STRING,
  type Value,
} from '../../../data-type.js';
import { javaRegex } from '../../../values/java-regex.js';
import { keyOf } from '../../../values/value-key.js';
import { literal } from '../../expression.js';
import {
  type FunctionTable,
  given,
  prepared,
  type ScalarFunction,
  shorthand,
  takes,
  takesAlike,
} from '../definition.js';
import { split } from '../text/regular-expressions.js';
import { elementOf, takesArray } from './arrays.js';

export type Entry = readonly [key: Value, value: Value];

export function entryTypesOf(type: DataType | undefined): [key: DataType, value: DataType] | undefined {
  return type?.kind === 'map' ? [type.element.members[0]!.type, type.element.members[1]!.type] : undefined;
}

export function checkedMap(entries: readonly Entry[]): Value {
  const keys = new Set<Value>();
  for (const [key] of entries) {
    if (key === null) throw new SqlError('[NULL_MAP_KEY] The key of a map cannot be NULL');
    if (keys.has(keyOf(key)))
      throw new SqlError(`[DUPLICATED_MAP_KEY] A map has the key ${String(keyOf(key))} twice`);
    keys.add(keyOf(key));
  }
  return entries;
}

const mapType = (key: DataType | undefined, value: DataType | undefined): DataType | undefined =>
  key && value && isOrdered(key) ? mapOf(key, value) : undefined;

function half(index: 0 | 1): ScalarFunction {
  return {
    resolve: given((type) => type.kind === 'map' && takes([type], arrayOf(entryTypesOf(type)![index]))),
    implement: () => (entries: Entry[]) => entries.map((entry) => entry[index]),
  };
}

function fromArrays(keys: Value[], values: Value[]): Value {
  if (keys.length === values.length) return checkedMap(keys.map((key, i) => [key, values[i]!]));
  throw new SqlError(
    `A map needs as many keys as values, but got ${keys.length} keys and ${values.length} values`,
  );
}

const alternate = <T>(items: readonly T[], parity: 0 | 1): T[] => items.filter((_, i) => i % 2 === parity);

export const MAPS: FunctionTable = {
  map: {
    resolve: (types) => {
      const entry = [commonType(alternate(types, 0)), commonType(alternate(types, 1))];
      const returns = types.length % 2 === 0 ? mapType(entry[0], entry[1]) : undefined;
      return returns && { parameters: types.map((_, i) => entry[i % 2]!), returns };
    },
    implement:
      () =>
      (...items: Value[]) =>
        fromArrays(alternate(items, 0), alternate(items, 1)),
    nulls: 'removes',
  },
  map_from_arrays: {
    resolve: (types) => {
      const returns = types.length === 2 ? mapType(elementOf(types[0]), elementOf(types[1])) : undefined;
      return returns && { parameters: types, returns };
    },
    implement: () => fromArrays,
  },
  map_from_entries: {
    resolve: takesArray([], (entry) =>
      entry.kind === 'struct' && entry.members.length === 2
        ? mapType(entry.members[0]!.type, entry.members[1]!.type)
        : undefined,
    ),
    implement: () => (entries: (Entry | null)[]) =>
      entries.includes(null) ? null : checkedMap(entries as Entry[]),
    nulls: 'adds',
  },
  str_to_map: {
    resolve: takes([STRING, STRING, STRING], mapOf(STRING, STRING)),
    implement: ({ args }) => {
      const [between, within] = [prepared(args[1], javaRegex), prepared(args[2], javaRegex)];
      return (text: string, outer: string, inner: string) => {
        const pairs = split(text, between(outer), -1).map((pair) => split(pair, within(inner), 2));
        return checkedMap(pairs.map(([key, value]) => [key!, value ?? null]));
      };
    },
    defaults: { 1: literal(',', STRING), 2: literal(':', STRING) },
  },
  map_concat: {
    resolve: takesAlike([1, Infinity], (type) => (type.kind === 'map' ? type : undefined)),
    implement:
      () =>
      (...maps: Entry[][]) =>
        checkedMap(maps.flat()),
  },
  map_keys: half(0),
  map_values: half(1),
  map_entries: {
    resolve: given((type) => type.kind === 'map' && takes([type], arrayOf(type.element))),
    inline: (_, [entries]) => entries,
  },
  map_contains_key: shorthand(2, (apply, map, key) => apply('array_contains', apply('map_keys', map), key)),
};
