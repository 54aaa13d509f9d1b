/** Arithmetic on decimals. It is exact, and then rounds half up to the scale of Spark's result type. */
import { asDecimal, BIGINT, type DataType, isIntegral, type TypeOf } from '../../../data-type.js';
import {
  adjustedDecimal,
  checkedDecimal,
  divideHalfUp,
  magnitude,
  powerOfTen,
  rescale,
  typeOfScaled,
} from '../../../values/decimal.js';
import type { Call, Expression } from '../../expression.js';
import type { Resolver, ScalarFunction } from '../definition.js';
import { checkedBigint, divisor, positiveRemainder } from './arithmetic.js';

type Decimal = TypeOf<'decimal'>;
type Operation = (a: bigint, b: bigint) => bigint;

/** In decimal arithmetic, an integer literal has the precision of its own digits and not that of its type. */
export function typeBesideDecimal(node: Expression): DataType {
  const { type } = node;
  if (node.kind !== 'literal' || node.value === null || !isIntegral(type) || type.kind === 'tinyint')
    return type;
  return typeOfScaled({ value: BigInt(node.value as number | bigint), scale: 0 });
}

function takesDecimals(returns: (a: Decimal, b: Decimal) => DataType): Resolver {
  return (types, args) => {
    const decimal = types.find(({ kind }) => kind === 'decimal');
    const isExact = (type: DataType): boolean => isIntegral(type) || ['decimal', 'void'].includes(type.kind);
    if (!decimal || types.length !== 2 || !types.every(isExact)) return undefined;
    const parameters = args.map((arg) =>
      asDecimal(arg.type.kind === 'void' ? decimal : typeBesideDecimal(arg)),
    );
    return { parameters, returns: returns(parameters[0]!, parameters[1]!) };
  };
}

const wholeDigits = ({ precision, scale }: Decimal): number => precision - scale;
const decimalsOf = ({ args, type }: Call): [Decimal, Decimal, Decimal] =>
  [args[0]!.type, args[1]!.type, type] as [Decimal, Decimal, Decimal];

/** For the operations that want both operands at one scale. */
function aligned(call: Call, operate: Operation): Operation {
  const [x, y] = decimalsOf(call);
  const factor = powerOfTen(Math.abs(x.scale - y.scale));
  if (x.scale === y.scale) return operate;
  return x.scale < y.scale ? (a, b) => operate(a * factor, b) : (a, b) => operate(a, b * factor);
}

function roundedTo(type: Decimal, scale: number, operate: Operation): Operation {
  return (a, b) => checkedDecimal(rescale(operate(a, b), scale, type.scale), type);
}

function additive(
  whole: (a: number, b: number) => number,
  operate: Operation,
  symbol?: '+' | '-',
): ScalarFunction {
  const scaleOf = (x: Decimal, y: Decimal): number => Math.max(x.scale, y.scale);
  const digitsOf = (x: Decimal, y: Decimal): number => whole(wholeDigits(x), wholeDigits(y)) + scaleOf(x, y);
  return {
    resolve: takesDecimals((x, y) => adjustedDecimal(digitsOf(x, y), scaleOf(x, y))),
    implement: (call) => {
      const [x, y, result] = decimalsOf(call);
      return roundedTo(result, scaleOf(x, y), aligned(call, operate));
    },
    // If the result type lost no digits, it holds every result, so nothing needs rounding or checking.
    inline: (call, args, share) => {
      const [x, y, result] = decimalsOf(call);
      if (!symbol || result.scale !== scaleOf(x, y) || result.precision < digitsOf(x, y)) return undefined;
      const scaled = ({ scale }: Decimal, i: number): string =>
        scale === result.scale ? args[i]! : `${args[i]!} * ${share(powerOfTen(result.scale - scale))}`;
      return [x, y].map(scaled).join(` ${symbol} `);
    },
  };
}

const multiply: ScalarFunction = {
  resolve: takesDecimals((x, y) => adjustedDecimal(x.precision + y.precision + 1, x.scale + y.scale)),
  implement: (call) => {
    const [x, y, result] = decimalsOf(call);
    return roundedTo(result, x.scale + y.scale, (a, b) => a * b);
  },
  inline: (call, args, share) => {
    const [x, y, result] = decimalsOf(call);
    if (result.scale !== x.scale + y.scale) return undefined;
    const product = args.join(' * ');
    return x.precision + y.precision <= result.precision
      ? product
      : `${share(checkedDecimal)}(${product}, ${share(result)})`;
  },
};

const divide: ScalarFunction = {
  resolve: takesDecimals((x, y) => {
    const scale = Math.max(6, x.scale + y.precision + 1);
    return adjustedDecimal(wholeDigits(x) + y.scale + scale, scale);
  }),
  implement: (call) => {
    const [x, y, result] = decimalsOf(call);
    const shift = result.scale + y.scale - x.scale;
    const [up, down] = [powerOfTen(Math.max(shift, 0)), powerOfTen(Math.max(-shift, 0))];
    return (a: bigint, b: bigint) => checkedDecimal(divideHalfUp(a * up, divisor(b) * down), result);
  },
};

function unary(operate: (value: bigint) => bigint): ScalarFunction {
  return {
    resolve: (types) =>
      types.length === 1 && types[0]!.kind === 'decimal'
        ? { parameters: types, returns: types[0]! }
        : undefined,
    implement: () => operate,
  };
}

const withCarry = (a: number, b: number): number => Math.max(a, b) + 1;

export const ON_DECIMALS = {
  '+': additive(withCarry, (a, b) => a + b, '+'),
  '-': additive(withCarry, (a, b) => a - b, '-'),
  '*': multiply,
  '/': divide,
  '%': additive(Math.min, (a, b) => a % divisor(b)),
  pmod: additive(Math.min, positiveRemainder),
  div: {
    resolve: takesDecimals(() => BIGINT),
    implement: (call) => aligned(call, (a, b) => checkedBigint(a / divisor(b))),
  },
  negative: unary((value) => -value),
  positive: unary((value) => value),
  abs: unary(magnitude),
} satisfies Record<string, ScalarFunction>;
