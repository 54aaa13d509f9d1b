import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  BIGINT,
  type DataType,
  estimatedWidth,
  INT,
  isIntegral,
  STRING,
  TINYINT,
} from '../../../data-type.js';
import {
  type FunctionTable,
  given,
  partial,
  plain,
  type ScalarFunction,
  takes,
  takesAlike,
} from '../definition.js';

type Integer = number | bigint;

const widthOf = (type: DataType): number => 8 * estimatedWidth(type);
const unsigned = (value: bigint): bigint => BigInt.asUintN(64, value);

function bitwise(
  arity: number,
  onInts: (a: number, b: number) => number,
  onBigints: (a: bigint, b: bigint) => bigint,
): ScalarFunction {
  return {
    resolve: takesAlike([arity, arity], (type) => (isIntegral(type) ? type : undefined)),
    implement: ({ type }) => (type.kind === 'bigint' ? onBigints : onInts),
  };
}

/** As in Java, the distance is taken modulo the width. */
function shift(
  onInts: (a: number, by: number) => number,
  onBigints: (a: bigint, by: bigint) => bigint,
): ScalarFunction {
  return {
    resolve: given(({ kind }) => (kind === 'bigint' ? takes([BIGINT, INT], BIGINT) : takes([INT, INT], INT))),
    implement: ({ type }) =>
      type.kind === 'int'
        ? onInts
        : (a: bigint, by: number) => BigInt.asIntN(64, onBigints(a, BigInt(by & 63))),
  };
}

function bitAt(value: Integer, position: number, width: number): number {
  if (position >= 0 && position < width) return Number((BigInt(value) >> BigInt(position)) & 1n);
  throw new SqlError(`[INVALID_PARAMETER_VALUE] There is no bit ${position} among ${width}`);
}

/** Reads digits up to the first that the base lacks. The result is unsigned unless `to` is negative. */
function convertBase(text: string, from: number, to: number): string | null {
  const [, minus, digits = ''] = /^ *(-?)([\da-z]*)/i.exec(text)!;
  if (text.trim() === '' || [from, Math.abs(to)].some((base) => base < 2 || base > 36)) return null;
  let value = 0n;
  for (const digit of digits) {
    if (parseInt(digit, 36) >= from) break;
    value = value * BigInt(from) + BigInt(parseInt(digit, 36));
    if (unsigned(value) !== value)
      throw new SqlError('[ARITHMETIC_OVERFLOW] The number in conv overflows 64 bits');
  }
  const signed = BigInt.asIntN(64, minus ? -value : value);
  return (to < 0 ? signed : unsigned(signed)).toString(Math.abs(to)).toUpperCase();
}

// prettier-ignore
const OPERATORS: FunctionTable = {
  '&': bitwise(2, (a, b) => a & b, (a, b) => a & b),
  '|': bitwise(2, (a, b) => a | b, (a, b) => a | b),
  '^': bitwise(2, (a, b) => a ^ b, (a, b) => a ^ b),
  '~': bitwise(1, (a) => ~a, (a) => ~a),
  shiftleft: shift((a, by) => a << by, (a, by) => a << by),
  shiftright: shift((a, by) => a >> by, (a, by) => a >> by),
  shiftrightunsigned: shift((a, by) => (a >>> by) | 0, (a, by) => unsigned(a) >> by),
};

export const BITS: FunctionTable = {
  ...OPERATORS,
  bit_count: {
    resolve: given((type) => (isIntegral(type) || type.kind === 'boolean') && takes([type], INT)),
    implement: () => (value: Integer) => unsigned(BigInt(value)).toString(2).replaceAll('0', '').length,
  },
  bit_get: {
    resolve: given((type) => isIntegral(type) && takes([type, INT], TINYINT)),
    implement: (call) => (value: Integer, position: number) =>
      bitAt(value, position, widthOf(call.args[0]!.type)),
  },
  bin: plain([BIGINT], STRING, (value: bigint) => unsigned(value).toString(2)),
  conv: partial([STRING, INT, INT], STRING, convertBase),
};
