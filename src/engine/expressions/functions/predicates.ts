import { compareValues } from '../../columns/compare.js';
import {
  BOOLEAN,
  commonType,
  type DataType,
  isFloating,
  isNested,
  isOrdered,
  type Value,
} from '../../data-type.js';
import type { Call } from '../expression.js';
import {
  type FunctionTable,
  plain,
  type Resolver,
  type ScalarFunction,
  takes,
  takesAlike,
} from './definition.js';
import { typeBesideDecimal } from './numbers/decimal-arithmetic.js';

/** Structs compare by position, whatever their members are called. */
function namedAs(model: DataType, type: DataType): DataType {
  if (model.kind !== 'struct' || type.kind !== 'struct') return type;
  const members = type.members.map((member, i) => {
    const { name, type: inner } = model.members[i] ?? member;
    return { name, type: namedAs(inner, member.type) };
  });
  return { kind: 'struct', members };
}

const comparable: Resolver = (types) => {
  const common = types.length >= 2 ? commonType(types.map((type) => namedAs(types[0]!, type))) : undefined;
  return common && isOrdered(common) ? { parameters: types.map(() => common), returns: BOOLEAN } : undefined;
};

const comparablePair: Resolver = (types, args) => {
  if (types.length !== 2) return undefined;
  return comparable(types.some(({ kind }) => kind === 'decimal') ? args.map(typeBesideDecimal) : types, args);
};

/** JavaScript's operators agree with Spark's, except on NaN, on the order of strings and on nested values. */
function comparison(symbol: string, holds: (order: number) => boolean): ScalarFunction {
  const compare = (a: Value, b: Value): boolean => holds(compareValues(a, b));
  return {
    resolve: comparablePair,
    implement: () => compare,
    inline: (call, [a, b], share) => {
      const { type } = call.args[0]!;
      if (isNested(type) || (type.kind === 'string' && symbol !== '===')) return undefined;
      const test = `${a!} ${symbol} ${b!}`;
      return isFloating(type)
        ? `${a!} === ${a!} && ${b!} === ${b!} ? ${test} : ${share(compare)}(${a!}, ${b!})`
        : test;
    },
  };
}

function isIn(value: Value, ...list: Value[]): boolean | null {
  if (value === null) return null;
  if (list.some((item) => compareValues(item, value) === 0)) return true;
  return list.includes(null) ? null : false;
}

/** A Set, like Spark, finds NaN equal to itself and the two zeros equal. */
function constantList({ args: [value, ...list] }: Call): Set<Value> | undefined {
  const constants = list.flatMap((item) => (item.kind === 'literal' ? [item.value] : []));
  return constants.length === list.length && !isNested(value!.type) ? new Set(constants) : undefined;
}

function isBetween(value: Value, low: Value, high: Value): boolean | null {
  if (value === null) return null;
  if (compareValues(value, low ?? value) < 0 || compareValues(value, high ?? value) > 0) return false;
  return low === null || high === null ? null : true;
}

function nullTest(symbol: '===' | '!=='): ScalarFunction {
  return {
    resolve: takesAlike([1, 1], () => BOOLEAN),
    inline: (_, [value]) => `${value!} ${symbol} null`,
    nulls: 'removes',
  };
}

export const PREDICATES: FunctionTable = {
  '=': comparison('===', (order) => order === 0),
  '<': comparison('<', (order) => order < 0),
  '<=': comparison('<=', (order) => order <= 0),
  '>': comparison('>', (order) => order > 0),
  '>=': comparison('>=', (order) => order >= 0),
  '<=>': { ...comparison('===', (order) => order === 0), nulls: 'removes' },
  isnull: nullTest('==='),
  isnotnull: nullTest('!=='),
  in: {
    resolve: comparable,
    implement: () => isIn,
    inline: (call, [value], share) => {
      const list = constantList(call);
      return (
        list &&
        `${value!} === null ? null : ${share(list)}.has(${value!}) || ${list.has(null) ? 'null' : 'false'}`
      );
    },
    nulls: 'handles',
  },
  between: {
    resolve: (types, args) => (types.length === 3 ? comparable(types, args) : undefined),
    implement: () => isBetween,
    nulls: 'handles',
  },
  not: { ...plain([BOOLEAN], BOOLEAN, (value: boolean) => !value), inline: (_, [value]) => `!${value!}` },
  and: { resolve: takes([BOOLEAN, BOOLEAN], BOOLEAN), nulls: 'handles' },
  or: { resolve: takes([BOOLEAN, BOOLEAN], BOOLEAN), nulls: 'handles' },
};
