/** Quotes names and values as SQL text, so that whatever a caller passes stays one name or one value. */
import { SqlError } from './sql-error.js';

export type Literal = null | boolean | number | bigint | string | Date | Uint8Array | readonly Literal[];

export function quoteName(name: string): string {
  if (typeof name !== 'string') throw new SqlError(`A name must be a string, not ${kindOf(name)}`);
  return `\`${name.replaceAll('`', '``')}\``;
}

export const quoteNames = (names: readonly string[]): string => names.map(quoteName).join(', ');

/** For the names of functions and hints, which SQL does not quote. */
export function plainWord(word: string): string {
  if (!/^[a-z_]\w*$/i.test(word)) throw new SqlError(`'${word}' must be made of letters, digits and _`);
  return word;
}

export function wholeNumber(value: number, what: string): string {
  if (!Number.isSafeInteger(value))
    throw new SqlError(`${what} must be a whole number, not ${kindOf(value)}`);
  return quoteValue(value);
}

export function quoteValue(value: Literal): string {
  if (value === null) return 'NULL';
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value === 'string') return `'${value.replace(/['\\]|(?<=\$)\{/g, '\\$&')}'`;
  if (typeof value === 'bigint') return signed(`${value}${BigInt.asIntN(64, value) === value ? 'L' : 'BD'}`);
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) return `CAST('${value}' AS DOUBLE)`;
    return signed(Number.isSafeInteger(value) ? `${value}` : `${value}D`);
  }
  if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString('hex')}'`;
  if (value instanceof Date && !Number.isNaN(value.getTime())) return `TIMESTAMP '${value.toISOString()}'`;
  if (Array.isArray(value)) return `array(${Array.from(value, quoteValue).join(', ')})`;
  throw new SqlError(`SQL has no value for ${kindOf(value)}`);
}

/** After a minus sign, a bare negative number would start a comment. */
const signed = (number: string): string => (number.startsWith('-') ? `(${number})` : number);

/** Describes a wrong value without quoting users' text. */
export function kindOf(value: unknown): string {
  if (value === undefined || value === null || typeof value === 'number') return String(value);
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? 'an invalid Date' : 'a Date';
  if (typeof value !== 'object') return `a ${typeof value}`;
  return Array.isArray(value) ? 'an array' : 'an object';
}
