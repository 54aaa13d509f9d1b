/** Exact decimals. A value is a bigint without its point, and its type says where the point goes. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { decimalOf, MAX_PRECISION, type DataType, type TypeOf } from '../data-type.js';

export interface Scaled {
  readonly value: bigint;
  readonly scale: number;
}

const POWERS = Array.from({ length: 4 * MAX_PRECISION }, (_, exponent) => 10n ** BigInt(exponent));
/** No double and no decimal comes near 10 to this power, or to its negative. */
const MAX_EXPONENT = 1000;
/** The largest power of ten that a double holds exactly. */
const MAX_EXACT_SCALE = 22;
const INT64_DIGITS = 19;

export const powerOfTen = (exponent: number): bigint => POWERS[exponent] ?? 10n ** BigInt(exponent);
export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

export type Division = (dividend: bigint, divisor: bigint) => bigint;

/** A half rounds away from zero. */
export const divideHalfUp: Division = (dividend, divisor) =>
  (2n * dividend + (dividend < 0n === divisor < 0n ? divisor : -divisor)) / (2n * divisor);

export const divideHalfEven: Division = (dividend, divisor) => {
  const isHalf = 2n * magnitude(dividend % divisor) === magnitude(divisor);
  const toZero = dividend / divisor;
  return isHalf && toZero % 2n === 0n ? toZero : divideHalfUp(dividend, divisor);
};

/** divideFloor and the function after it need a positive divisor. */
export const divideFloor: Division = (dividend, divisor) =>
  dividend / divisor - (dividend % divisor < 0n ? 1n : 0n);
export const divideCeiling: Division = (dividend, divisor) => -divideFloor(-dividend, divisor);

export function rescale(value: bigint, from: number, to: number, divide = divideHalfUp): bigint {
  return to >= from ? value * powerOfTen(to - from) : divide(value, powerOfTen(from - to));
}

export function fitsPrecision(value: bigint, precision: number): boolean {
  // V8 keeps a bigint of 64 bits in a register, as long as it meets no larger one.
  if (precision >= INT64_DIGITS && BigInt.asIntN(64, value) === value) return true;
  return magnitude(value) < powerOfTen(precision);
}

export function checkedDecimal(value: bigint, type: { precision: number; scale: number }): bigint {
  if (fitsPrecision(value, type.precision)) return value;
  throw new SqlError(
    `[NUMERIC_VALUE_OUT_OF_RANGE] ${decimalText(value, type.scale)} does not fit in DECIMAL(${type.precision},${type.scale})`,
  );
}

export function decimalText(value: bigint, scale: number): string {
  const digits = String(magnitude(value)).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${value < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`;
}

/** Reads digits with an optional point and exponent. The scale is negative in `1e3`. */
export function parseScaled(text: string): Scaled | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text);
  if (!match) return undefined;
  const [, sign = '', whole = '', fraction = '', exponent = '0'] = match;
  const scale = Math.min(fraction.length - Number(exponent), text.length + MAX_EXPONENT);
  return scale < -MAX_EXPONENT ? undefined : { value: BigInt(sign + whole + fraction), scale };
}

export function scaledToDouble(value: bigint, scale: number): number {
  const number = Number(value);
  // A division of two exact doubles rounds once, as reading the text does.
  const isExact = Number.isSafeInteger(number) && scale >= 0 && scale <= MAX_EXACT_SCALE;
  return isExact ? number / Number(powerOfTen(scale)) : Number(`${value}e${-scale}`);
}

/** The narrowest type that holds a number. */
export function typeOfScaled({ value, scale }: Scaled): TypeOf<'decimal'> {
  return decimalOf(Math.max(String(magnitude(value)).length, scale), scale);
}

/** Where a result would exceed 38 digits, Spark drops fractional digits, but keeps at least 6. */
export function adjustedDecimal(precision: number, scale: number): DataType {
  if (precision <= MAX_PRECISION) return decimalOf(precision, scale);
  return decimalOf(MAX_PRECISION, Math.max(MAX_PRECISION - (precision - scale), Math.min(scale, 6)));
}
