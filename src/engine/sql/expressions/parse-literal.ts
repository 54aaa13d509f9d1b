import { SqlError } from '../../../spark/sql/sql-error.js';
import {
  BIGINT,
  type DataType,
  DOUBLE,
  fitInteger,
  FLOAT,
  INT,
  MAX_PRECISION,
  SMALLINT,
  TINYINT,
  type Value,
} from '../../data-type.js';
import { parseScaled, rescale, typeOfScaled } from '../../values/decimal.js';
import type { Syntax } from '../ast.js';
import type { Cursor } from '../cursor.js';

interface Constant {
  readonly type: DataType;
  readonly value: Value;
}

const INTEGER_SUFFIXES: Readonly<Record<string, DataType>> = { y: TINYINT, s: SMALLINT, l: BIGINT };

/** The sign belongs to the literal, or the smallest INT and BIGINT could not be written. */
export function parseNumber(cursor: Cursor): Syntax {
  const { position } = cursor;
  const text = (cursor.accept('-') ? '-' : '') + cursor.next().text;
  const [, digits = '', suffix = ''] = /^(.*[\d.])([a-z]*)$/.exec(text.toLowerCase())!;
  const constant = readNumber(digits, suffix);
  if (constant) return { kind: 'literal', ...constant, position };
  throw new SqlError(`${text.slice(0, 60)} is not a number that its type can hold`, position);
}

function readNumber(digits: string, suffix: string): Constant | undefined {
  if (suffix === 'bd') return readDecimal(digits);
  if (suffix === 'f' || suffix === 'd' || (suffix === '' && digits.includes('e'))) {
    const value = suffix === 'f' ? Math.fround(Number(digits)) : Number(digits);
    return Number.isFinite(value) ? { type: suffix === 'f' ? FLOAT : DOUBLE, value } : undefined;
  }
  if (suffix === '') return readInteger(digits, INT) ?? readInteger(digits, BIGINT) ?? readDecimal(digits);
  return Object.hasOwn(INTEGER_SUFFIXES, suffix) ? readInteger(digits, INTEGER_SUFFIXES[suffix]!) : undefined;
}

function readInteger(digits: string, type: DataType): Constant | undefined {
  const value = /^-?\d+$/.test(digits) ? fitInteger(BigInt(digits), type) : undefined;
  return value === undefined ? undefined : { type, value };
}

function readDecimal(digits: string): Constant | undefined {
  const scaled = parseScaled(digits);
  if (!scaled) return undefined;
  const scale = Math.max(scaled.scale, 0);
  const value = rescale(scaled.value, scaled.scale, scale);
  const type = typeOfScaled({ value, scale });
  return type.precision > MAX_PRECISION ? undefined : { type, value };
}
