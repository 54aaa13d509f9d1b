/** Arithmetic under Spark's ANSI mode: overflow and division by zero fail the query. */
import { BIGINT, commonType, DOUBLE, isIntegral, isNumeric } from '../../data-type.js';
import { SqlError } from '../../sql-error.js';
import {
  type FunctionTable,
  type Implementation,
  type Resolver,
  type ScalarFunction,
  takes,
  takesAlike,
} from './definition.js';

export function checkedInt(value: number): number {
  if ((value | 0) !== value) throw new SqlError('[ARITHMETIC_OVERFLOW] The result overflows INT');
  return value | 0;
}

export function checkedBigint(value: bigint): bigint {
  if (BigInt.asIntN(64, value) !== value)
    throw new SqlError('[ARITHMETIC_OVERFLOW] The result overflows BIGINT');
  return value;
}

function divisor<T extends number | bigint>(value: T): T {
  if (value === 0 || value === 0n) throw new SqlError('[DIVIDE_BY_ZERO] Division by zero');
  return value;
}

function numeric(
  arity: 1 | 2,
  onNumbers: (a: number, b: number) => number,
  onBigints: (a: bigint, b: bigint) => bigint,
): ScalarFunction {
  const resolve: Resolver = (types) => {
    const common = commonType(types);
    const untyped = common?.kind === 'void' || (arity === 1 && common?.kind === 'string');
    const type = untyped ? DOUBLE : common;
    if (types.length !== arity || !type || !isNumeric(type)) return undefined;
    return { parameters: types.map(() => type), returns: type };
  };
  const implement: ScalarFunction['implement'] = ({ type }): Implementation => {
    if (type.kind === 'int') return (a: number, b: number) => checkedInt(onNumbers(a, b));
    return type.kind === 'bigint' ? onBigints : onNumbers;
  };
  return { resolve, implement };
}

// Spark declares the dividing operators nullable even in ANSI mode, and its plans show it.
export const ARITHMETIC: FunctionTable = {
  '+': numeric(
    2,
    (a, b) => a + b,
    (a, b) => checkedBigint(a + b),
  ),
  '-': numeric(
    2,
    (a, b) => a - b,
    (a, b) => checkedBigint(a - b),
  ),
  '*': numeric(
    2,
    (a, b) => a * b,
    (a, b) => checkedBigint(a * b),
  ),
  '%': {
    ...numeric(
      2,
      (a, b) => a % divisor(b),
      (a, b) => a % divisor(b),
    ),
    nulls: 'adds',
  },
  pmod: {
    ...numeric(
      2,
      (a, b) => (a % divisor(b) < 0 ? ((a % b) + b) % b : a % b),
      (a, b) => (a % divisor(b) < 0n ? ((a % b) + b) % b : a % b),
    ),
    nulls: 'adds',
  },
  '/': {
    resolve: takes([DOUBLE, DOUBLE], DOUBLE),
    implement: () => (a: number, b: number) => a / divisor(b),
    nulls: 'adds',
  },
  div: {
    resolve: (types) =>
      takesAlike([2, 2], (type) => (isIntegral(type) ? BIGINT : undefined))(types) &&
      takes([BIGINT, BIGINT], BIGINT)(types),
    implement: () => (a: bigint, b: bigint) => checkedBigint(a / divisor(b)),
    nulls: 'adds',
  },
  negative: numeric(
    1,
    (a) => -a,
    (a) => checkedBigint(-a),
  ),
  positive: numeric(
    1,
    (a) => a,
    (a) => a,
  ),
  abs: numeric(1, Math.abs, (a) => checkedBigint(a < 0n ? -a : a)),
};
