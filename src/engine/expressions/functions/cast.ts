/** CAST under Spark's ANSI mode: a value that does not fit or parse fails the query. */
import { type DataType, sameType, type Value } from '../../data-type.js';
import { SqlError } from '../../sql-error.js';

type Present = NonNullable<Value>;

export function canCast(from: DataType, to: DataType): boolean {
  if (from.kind === 'array' && to.kind === 'array') return canCast(from.element, to.element);
  return from.kind === 'void' || to.kind === 'string' || (from.kind !== 'array' && to.kind !== 'array');
}

export function caster(from: DataType, to: DataType): (value: Present) => Value {
  if (from.kind === 'void' || sameType(from, to)) return (value) => value;
  if (from.kind === 'array' && to.kind === 'array') {
    const cast = caster(from.element, to.element);
    return (array) => (array as readonly Value[]).map((value) => (value === null ? null : cast(value)));
  }
  if (to.kind === 'string') return (value) => toText(value, from);
  if (from.kind === 'string') return (text) => parse(text as string, to);
  if (to.kind === 'boolean') return (value) => Number(value) !== 0;
  if (to.kind === 'double') return Number;
  if (from.kind === 'int') return (value) => BigInt(value as number);
  return (value) => {
    const whole = typeof value === 'bigint' ? value : truncate(Number(value));
    const result = whole === undefined ? undefined : fit(whole, to);
    if (result !== undefined) return result;
    throw new SqlError(`[CAST_OVERFLOW] ${toText(value, from)} does not fit in ${to.kind.toUpperCase()}`);
  };
}

function truncate(value: number): bigint | undefined {
  // The largest BIGINT rounds up to 2^63 as a double, and Spark lets it come back.
  if (value === 2 ** 63) return 2n ** 63n - 1n;
  return Number.isFinite(value) ? BigInt(Math.trunc(value)) : undefined;
}

function fit(value: bigint, { kind }: DataType): Value | undefined {
  if (BigInt.asIntN(kind === 'int' ? 32 : 64, value) !== value) return undefined;
  return kind === 'int' ? Number(value) : value;
}

function parse(text: string, to: DataType): Value {
  const value = parseTrimmed(text.replace(/^[\0- ]+|(?<![\0- ])[\0- ]+$/g, '').toLowerCase(), to);
  if (value !== undefined) return value;
  throw new SqlError(
    `[CAST_INVALID_INPUT] '${text.slice(0, 80)}' cannot be cast to ${to.kind.toUpperCase()}`,
  );
}

function parseTrimmed(text: string, to: DataType): Value | undefined {
  if (to.kind === 'boolean') {
    if (['t', 'true', 'y', 'yes', '1'].includes(text)) return true;
    return ['f', 'false', 'n', 'no', '0'].includes(text) ? false : undefined;
  }
  if (to.kind !== 'double') return /^[+-]?\d+$/.test(text) ? fit(BigInt(text), to) : undefined;
  if (/^[+-]?inf(inity)?$/.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return /^(nan|[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?[df]?)$/.test(text) ? parseFloat(text) : undefined;
}

export function toText(value: Value, type: DataType): string {
  if (value === null) return 'null';
  if (type.kind === 'array')
    return `[${(value as readonly Value[]).map((item) => toText(item, type.element)).join(', ')}]`;
  return type.kind === 'double' ? doubleText(value as number) : String(value);
}

/** Java's spelling: always a decimal point, and an exponent outside [0.001, 10^7). */
function doubleText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const plain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const [digits = '', exponent] = (plain ? String(value) : value.toExponential()).split('e');
  return `${digits}${digits.includes('.') ? '' : '.0'}${exponent ? `E${Number(exponent)}` : ''}`;
}
