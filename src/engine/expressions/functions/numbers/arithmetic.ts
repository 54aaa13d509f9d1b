/** Arithmetic on integers and floating-point numbers under ANSI mode: overflow and division by zero fail. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  BIGINT,
  commonType,
  type DataType,
  DOUBLE,
  estimatedWidth,
  isIntegral,
  isNumeric,
} from '../../../data-type.js';
import type { Implementation, Resolver, ScalarFunction } from '../definition.js';

function overflow({ kind }: Pick<DataType, 'kind'>): never {
  throw new SqlError(`[ARITHMETIC_OVERFLOW] The result overflows ${kind.toUpperCase()}`);
}

export function checkedInt(value: number): number {
  return (value | 0) === value ? value | 0 : overflow({ kind: 'int' });
}

export function checkedBigint(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : overflow(BIGINT);
}

export function divisor<T extends number | bigint>(value: T): T {
  if (value === 0 || value === 0n) throw new SqlError('[DIVIDE_BY_ZERO] Division by zero');
  return value;
}

/** Converts a result that was computed as a double to a value of this type. */
export function narrowing(type: DataType): (value: number) => number {
  if (!isIntegral(type)) return type.kind === 'float' ? Math.fround : (value) => value;
  const spare = 32 - 8 * estimatedWidth(type);
  return spare === 0
    ? checkedInt
    : (value) => ((value << spare) >> spare === value ? value | 0 : overflow(type));
}

function operandType(types: readonly DataType[], arity: number): DataType | undefined {
  const common = types.length === arity ? commonType(types) : undefined;
  if (common?.kind === 'void' || (arity === 1 && common?.kind === 'string')) return DOUBLE;
  return common && isNumeric(common) && common.kind !== 'decimal' ? common : undefined;
}

function numeric(
  arity: 1 | 2,
  onNumbers: (a: number, b: number) => number,
  onBigints: (a: bigint, b: bigint) => bigint,
): ScalarFunction {
  const resolve: Resolver = (types) => {
    const type = operandType(types, arity);
    return type && { parameters: types.map(() => type), returns: type };
  };
  const implement: ScalarFunction['implement'] = ({ type }): Implementation => {
    if (type.kind === 'bigint') return (a: bigint, b: bigint) => checkedBigint(onBigints(a, b));
    const narrow = narrowing(type);
    return (a: number, b: number) => narrow(onNumbers(a, b));
  };
  return { resolve, implement };
}

/** `symbol` means the same in JavaScript, on numbers and on bigints. */
function operator(symbol: '+' | '-' | '*' | '%', computed: ScalarFunction): ScalarFunction {
  return {
    ...computed,
    inline: ({ type }, [a, b], share) => {
      const result = `${a!} ${symbol} ${symbol === '%' ? `${share(divisor)}(${b!})` : b!}`;
      if (type.kind === 'double' || (type.kind === 'bigint' && symbol === '%')) return result;
      return `${share(type.kind === 'bigint' ? checkedBigint : narrowing(type))}(${result})`;
    },
  };
}

export const positiveRemainder = (a: bigint, b: bigint): bigint =>
  a % divisor(b) < 0n ? ((a % b) + b) % b : a % b;

// prettier-ignore
export const ON_NUMBERS = {
  '+': operator('+', numeric(2, (a, b) => a + b, (a, b) => a + b)),
  '-': operator('-', numeric(2, (a, b) => a - b, (a, b) => a - b)),
  '*': operator('*', numeric(2, (a, b) => a * b, (a, b) => a * b)),
  '%': operator('%', numeric(2, (a, b) => a % divisor(b), (a, b) => a % divisor(b))),
  pmod: numeric(2, (a, b) => (a % divisor(b) < 0 ? ((a % b) + b) % b : a % b), positiveRemainder),
  negative: numeric(1, (a) => -a, (a) => -a),
  positive: numeric(1, (a) => a, (a) => a),
  abs: numeric(1, Math.abs, (a) => (a < 0n ? -a : a)),
  '/': {
    resolve: (types) => operandType(types, 2) && { parameters: [DOUBLE, DOUBLE], returns: DOUBLE },
    implement: () => (a: number, b: number) => a / divisor(b),
  },
  div: {
    resolve: (types) => {
      const type = operandType(types, 2);
      return type && isIntegral(type) ? { parameters: [BIGINT, BIGINT], returns: BIGINT } : undefined;
    },
    implement: () => (a: bigint, b: bigint) => checkedBigint(a / divisor(b)),
  },
} satisfies Record<string, ScalarFunction>;
