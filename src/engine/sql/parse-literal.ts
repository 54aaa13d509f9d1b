import { arrayOf, BIGINT, BOOLEAN, type DataType, DOUBLE, INT, STRING } from '../data-type.js';
import { unsupported } from '../sql-error.js';
import type { Syntax } from './ast.js';
import type { Cursor } from './cursor.js';

const TYPES = new Map(Object.entries({ BOOLEAN, INT, INTEGER: INT, BIGINT, LONG: BIGINT, DOUBLE, STRING }));

export function parseType(cursor: Cursor): DataType {
  const { position } = cursor;
  if (cursor.accept('ARRAY <')) {
    const element = cursor.nested(() => parseType(cursor));
    cursor.expect('>');
    return arrayOf(element);
  }
  const name = cursor.name().toUpperCase();
  const type = TYPES.get(name);
  if (!type) throw unsupported(`the type ${name}`, position);
  return type;
}

/** The sign belongs to the literal, or the smallest INT and BIGINT could not be written. */
export function parseNumber(cursor: Cursor): Syntax {
  const { position } = cursor;
  const text = (cursor.accept('-') ? '-' : '') + cursor.next().text;
  const literal = { kind: 'literal', position } as const;

  if (/^-?[\d.]+(e[+-]?\d+d?|d)$/i.test(text)) return { ...literal, type: DOUBLE, value: parseFloat(text) };
  if (/^-?\d+l?$/i.test(text)) {
    const value = BigInt(text.replace(/l$/i, ''));
    if (BigInt.asIntN(32, value) === value && !/l$/i.test(text))
      return { ...literal, type: INT, value: Number(value) };
    if (BigInt.asIntN(64, value) === value) return { ...literal, type: BIGINT, value };
  }
  if (/[a-z]$/i.test(text)) throw unsupported(`the literal ${text}`, position);
  throw unsupported(`DECIMAL literals such as ${text}; for a DOUBLE, write ${text}D`, position);
}
