import { SqlError } from '../../spark/sql/sql-error.js';
import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  countsMonths,
  type DataType,
  DATE,
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  INTERVAL_FIELDS,
  type IntervalField,
  intervalOver,
  mapOf,
  MAX_PRECISION,
  type Member,
  SMALLINT,
  STRING,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  TINYINT,
  type TypeOf,
  VOID,
} from '../data-type.js';
import { unsupported } from '../unsupported.js';
import type { Cursor } from './cursor.js';

export const SIMPLE_TYPES: ReadonlyMap<string, DataType> = new Map(
  Object.entries({
    ...{ VOID, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, STRING, BINARY },
    ...{ DATE, TIMESTAMP, TIMESTAMP_NTZ, TIMESTAMP_LTZ: TIMESTAMP },
    ...{ BYTE: TINYINT, SHORT: SMALLINT, INTEGER: INT, LONG: BIGINT, REAL: FLOAT },
  }),
);

/** In a table's column, VARCHAR(n) limits what is written. Anywhere else it is STRING, as is CHAR(n). */
export function parseType(cursor: Cursor, isColumn = false): DataType {
  const { position } = cursor;
  const name = cursor.name().toUpperCase();
  switch (name) {
    case 'ARRAY':
      return bracketed(cursor, () => arrayOf(parseType(cursor, isColumn)));
    case 'MAP':
      return bracketed(cursor, () => {
        const key = parseType(cursor, isColumn);
        cursor.expect(',');
        return mapOf(key, parseType(cursor, isColumn));
      });
    case 'STRUCT':
      return bracketed(cursor, () => structOf(cursor.list(() => parseMember(cursor, isColumn))));
    case 'DECIMAL':
    case 'DEC':
    case 'NUMERIC': {
      const [precision = 10, scale = 0, ...extra] = parseSizes(cursor);
      if (precision <= MAX_PRECISION && scale <= precision && extra.length === 0)
        return decimalOf(precision, scale);
      throw new SqlError(
        `A DECIMAL has a precision of up to ${MAX_PRECISION} digits, and its scale cannot exceed its precision`,
        position,
      );
    }
    case 'VARCHAR':
    case 'CHAR':
    case 'CHARACTER': {
      if (isColumn && name !== 'VARCHAR')
        throw unsupported('CHAR columns, which Spark pads with spaces; use STRING', position);
      const [maxLength, ...extra] = parseSizes(cursor);
      if (maxLength === undefined || extra.length > 0)
        throw new SqlError(`${name} needs a length, as in ${name}(10)`, position);
      return isColumn ? { kind: 'string', maxLength } : STRING;
    }
    case 'INTERVAL':
      return parseIntervalFields(cursor);
    default:
      if (SIMPLE_TYPES.has(name)) return SIMPLE_TYPES.get(name)!;
      throw unsupported(`the type ${name}`, position);
  }
}

/** Reads `DAY` or `DAY TO SECOND`. */
export function parseIntervalFields(cursor: Cursor): TypeOf<'interval'> {
  const { position } = cursor;
  const field = (): IntervalField => {
    const found = INTERVAL_FIELDS.find((name) => cursor.accept(name.toUpperCase()));
    if (found) return found;
    throw cursor.unexpected('a unit of time');
  };
  const from = field();
  if (!cursor.accept('TO')) return intervalOver([from]);
  const to = field();
  const type = intervalOver([from, to]);
  if (type.from !== to && countsMonths(type) === countsMonths(intervalOver([to]))) return type;
  throw new SqlError(`There is no interval from ${from} to ${to}`, position);
}

function bracketed(cursor: Cursor, inside: () => DataType): DataType {
  cursor.expect('<');
  const type = cursor.nested(inside);
  cursor.expect('>');
  return type;
}

function parseMember(cursor: Cursor, isColumn: boolean): Member {
  const name = cursor.name();
  cursor.accept(':');
  const type = parseType(cursor, isColumn);
  cursor.accept('NOT NULL');
  return { name, type };
}

function parseSizes(cursor: Cursor): number[] {
  const size = (): number => {
    if (cursor.peek().kind === 'number' && /^\d+$/.test(cursor.peek().text))
      return Number(cursor.next().text);
    throw cursor.unexpected('a whole number');
  };
  return cursor.sees('(') ? cursor.parenthesized(() => cursor.list(size)) : [];
}
