import { SqlError } from '../../../spark/sql/sql-error.js';
import { compareValues } from '../../columns/compare.js';
import {
  BOOLEAN,
  commonType,
  type DataType,
  DOUBLE,
  FLOAT,
  INT,
  isOrdered,
  STRING,
  typeName,
  type Value,
  VOID,
} from '../../data-type.js';
import { hasAggregate, literal } from '../expression.js';
import {
  type FunctionTable,
  plain,
  type Resolver,
  type ScalarFunction,
  shorthand,
  takes,
  takesAlike,
} from './definition.js';

const NULL = literal(null, VOID);
const ZERO = literal(0, INT);

const resolveCase: Resolver = (types) => {
  const isCondition = (i: number): boolean => i % 2 === 0 && i < types.length - 1;
  const isTruth = ({ kind }: DataType): boolean => kind === 'boolean' || kind === 'void';
  const returns = commonType(types.filter((_, i) => !isCondition(i)));
  if (!returns || !types.every((type, i) => !isCondition(i) || isTruth(type))) return undefined;
  return { parameters: types.map((_, i) => (isCondition(i) ? BOOLEAN : returns)), returns };
};

/** The greatest value that is not NULL, or with a sign of -1 the least. */
export function extremeOf(values: readonly Value[], sign: 1 | -1): Value {
  return values.reduce<Value>(
    (best, value) =>
      value !== null && (best === null || sign * compareValues(value, best) > 0) ? value : best,
    null,
  );
}

function extreme(sign: 1 | -1): ScalarFunction {
  return {
    // Unlike a comparison, these do not read a string as a number or a date.
    resolve: (types, args) =>
      takesAlike([2, Infinity], (type) =>
        isOrdered(type) && (type.kind === 'string' || types.every(({ kind }) => kind !== 'string'))
          ? type
          : undefined,
      )(types, args),
    implement:
      () =>
      (...values: Value[]) =>
        extremeOf(values, sign),
    nulls: 'handles',
  };
}

function raise(message: string | null): never {
  throw new SqlError(`[USER_RAISED_EXCEPTION] ${message ?? 'null'}`);
}

export const CONDITIONALS: FunctionTable = {
  case: { resolve: resolveCase, nulls: 'handles' },
  if: {
    resolve: (types, args) => (types.length === 3 ? resolveCase(types, args) : undefined),
    nulls: 'handles',
  },
  coalesce: { resolve: takesAlike([1, Infinity], (type) => type), nulls: 'handles' },
  nvl: shorthand(2, (apply, value, otherwise) => apply('coalesce', value, otherwise)),
  nvl2: shorthand(3, (apply, test, present, absent) =>
    apply('if', apply('isnotnull', test), present, absent),
  ),
  nullif: shorthand(2, (apply, value, unwanted) => apply('if', apply('=', value, unwanted), NULL, value)),
  nullifzero: shorthand(1, (apply, value) => apply('nullif', value, ZERO)),
  zeroifnull: shorthand(1, (apply, value) => apply('coalesce', value, ZERO)),
  isnan: { resolve: takes([DOUBLE], BOOLEAN), implement: () => Number.isNaN, nulls: 'removes' },
  nanvl: {
    resolve: (types, args) => {
      const type = types.every(({ kind }) => kind === 'float') ? FLOAT : DOUBLE;
      return takes([type, type], type)(types, args);
    },
    nulls: 'handles',
  },
  greatest: extreme(1),
  least: extreme(-1),
  typeof: {
    // An aggregate must stay in the query, as it decides how many rows there are.
    ...shorthand(1, (_, value) => (hasAggregate(value) ? undefined : literal(typeName(value.type), STRING))),
    resolve: (types) => (types.length === 1 ? { parameters: types, returns: STRING } : undefined),
    implement:
      ({ args }) =>
      () =>
        typeName(args[0]!.type),
    nulls: 'removes',
  },
  raise_error: { ...plain([STRING], VOID, raise), nulls: 'handles' },
  assert_true: {
    expand: ([test, message = literal('An assertion failed', STRING), ...extra], apply) =>
      test && extra.length === 0 ? apply('if', test, NULL, apply('raise_error', message)) : undefined,
  },
};
