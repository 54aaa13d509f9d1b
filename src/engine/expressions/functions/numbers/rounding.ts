import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  asDecimal,
  BIGINT,
  type DataType,
  decimalOf,
  DOUBLE,
  fitInteger,
  INT,
  isFloating,
  isIntegral,
  isNumeric,
  MAX_PRECISION,
  typeName,
} from '../../../data-type.js';
import {
  checkedDecimal,
  divideCeiling,
  divideFloor,
  divideHalfEven,
  divideHalfUp,
  type Division,
  parseScaled,
  rescale,
  scaledToDouble,
} from '../../../values/decimal.js';
import { type Call, type Expression, literal } from '../../expression.js';
import {
  type FunctionTable,
  given,
  type Implementation,
  isAssignable,
  overloaded,
  type Resolver,
  type ScalarFunction,
  takes,
} from '../definition.js';
import { narrowing } from './arithmetic.js';

/** Rounding to more places than this, on either side of the point, gives the value itself or zero. */
const MAX_PLACES = 400;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

function placesIn(argument: Expression | undefined): number | undefined {
  if (argument?.kind !== 'literal' || !isAssignable(argument.type, INT)) return undefined;
  return Math.max(Math.min(Number(argument.value), MAX_PLACES), -MAX_PLACES);
}

/** Unlike round, floor and ceil do not cast their places. */
const isInt = (argument: Expression | undefined): boolean =>
  argument?.kind === 'literal' && argument.type.kind === 'int' && argument.value !== null;

function roundedType(type: DataType, places: number): DataType {
  if (type.kind !== 'decimal') return type;
  // Rounding 9.9 up takes one more digit before the point.
  const whole = type.precision - type.scale + 1;
  const scale = Math.max(Math.min(type.scale, places), 0);
  return decimalOf(Math.min(Math.max(whole, 1 - places) + scale, MAX_PRECISION), scale);
}

function takesPlaces(operandFor: (type: DataType) => DataType): Resolver {
  return (types, args) => {
    const places = placesIn(args[1]);
    if (places === undefined || types.length !== 2 || !isAssignable(types[0]!, DOUBLE)) return undefined;
    const operand = operandFor(isNumeric(types[0]!) ? types[0]! : DOUBLE);
    return { parameters: [operand, INT], returns: roundedType(operand, places) };
  };
}

function rounder({ args, type }: Call, divide: Division): Implementation {
  const operand = args[0]!.type;
  const round = (value: bigint, scale: number, wanted: number, result: number): bigint => {
    const places = Math.max(Math.min(wanted, scale), -MAX_PLACES);
    return rescale(rescale(value, scale, places, divide), places, result);
  };
  if (operand.kind === 'decimal' && type.kind === 'decimal')
    return (value: bigint, places = 0) =>
      checkedDecimal(round(value, operand.scale, places, type.scale), type);
  if (isIntegral(type))
    return (value: bigint | number, places: number) => {
      const result = fitInteger(round(BigInt(value), 0, places, 0), type);
      if (result !== undefined) return result;
      throw new SqlError(`[ARITHMETIC_OVERFLOW] The result overflows ${typeName(type).toUpperCase()}`);
    };
  // A double is rounded as it is written, so 2.675 rounds up although it is stored as a little less.
  const narrow = narrowing(type);
  return (value: number, places: number) => {
    // Far from a half, the error of one multiplication cannot change the answer.
    const unit = POWERS_OF_TEN[places] ?? NaN;
    const size = Math.abs(value * unit);
    if (size < 1e12 && Math.abs((size % 1) - 0.5) > 1e-3) return narrow(Math.round(value * unit) / unit + 0);
    const written = parseScaled(String(value));
    if (!written) return value;
    const scale = Math.max(Math.min(places, written.scale), -MAX_PLACES);
    return narrow(scaledToDouble(rescale(written.value, written.scale, scale, divide), scale));
  };
}

function nearest(divide: Division): ScalarFunction {
  return {
    resolve: takesPlaces((type) => type),
    implement: (call) => rounder(call, divide),
    defaults: { 1: literal(0, INT) },
    constantAt: 1,
    nulls: 'adds',
  };
}

/** Java's conversion: NaN is 0, and what is out of range is the nearest BIGINT. */
export function saturated(value: number): bigint {
  if (value >= 2 ** 63) return 2n ** 63n - 1n;
  return Number.isNaN(value) ? 0n : BigInt(Math.max(value, -(2 ** 63)));
}

function directed(divide: Division, onDoubles: (value: number) => number): ScalarFunction {
  const asExact = (type: DataType): DataType =>
    type.kind === 'float' ? decimalOf(14, 7) : isFloating(type) ? decimalOf(30, 15) : asDecimal(type);
  const implement = (call: Call): Implementation => rounder(call, divide);
  const forms = overloaded(
    {
      resolve: (types, args) => (isInt(args[1]) ? takesPlaces(asExact)(types, args) : undefined),
      implement,
    },
    {
      resolve: given(
        (type) => type.kind === 'decimal' && takes([type], type.scale > 0 ? roundedType(type, 0) : type),
      ),
      implement,
    },
    {
      resolve: given((type) => isIntegral(type) && takes([BIGINT], BIGINT)),
      implement: () => (value: bigint) => value,
    },
    { resolve: takes([DOUBLE], BIGINT), implement: () => (value: number) => saturated(onDoubles(value)) },
  );
  return { ...forms, constantAt: 1, nulls: 'adds' };
}

export const ROUNDING: FunctionTable = {
  round: nearest(divideHalfUp),
  bround: nearest(divideHalfEven),
  floor: directed(divideFloor, Math.floor),
  ceil: directed(divideCeiling, Math.ceil),
};
