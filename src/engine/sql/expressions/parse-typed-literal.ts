/** Literals that start with a word: `DATE '2024-01-31'`, `X'1f'`, `INTERVAL 3 DAYS`. */
import { type Position, SqlError } from '../../../spark/sql/sql-error.js';
import { BINARY, countsMonths, type IntervalField, intervalOver, isDatetime } from '../../data-type.js';
import { fromHex } from '../../expressions/functions/text/encodings.js';
import { unsupported } from '../../unsupported.js';
import { DAY } from '../../values/datetime/calendar.js';
import { datetimeNamed } from '../../values/datetime/clock.js';
import {
  FIELD_SIZES,
  fitsInterval,
  type IntervalType,
  parseInterval,
} from '../../values/datetime/interval.js';
import { parseScaled, powerOfTen } from '../../values/decimal.js';
import { textReader } from '../../values/from-text.js';
import type { Syntax } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseIntervalFields, SIMPLE_TYPES } from '../parse-type.js';

type Amount = readonly [count: string, unit: string];

const UNITS = new Map<string, readonly [IntervalField, bigint]>([
  ...Object.entries(FIELD_SIZES).map(([field, size]) => [field, [field as IntervalField, size]] as const),
  ['week', ['day', 7n * DAY]],
  ['millisecond', ['second', 1000n]],
  ['microsecond', ['second', 1n]],
]);

const unitNamed = (word: string): readonly [IntervalField, bigint] | undefined =>
  UNITS.get(word.toLowerCase().replace(/s$/, ''));

/** Returns undefined, and takes no token, unless such a literal comes next. */
export function parseTypedLiteral(cursor: Cursor): Syntax | undefined {
  const { position, keyword } = cursor;
  if (keyword === 'INTERVAL' && (cursor.peek(1).kind === 'string' || seesAmount(cursor, 1))) {
    cursor.next();
    return { kind: 'literal', ...parseIntervalLiteral(cursor, position), position };
  }
  if (cursor.peek().kind !== 'word' || cursor.peek(1).kind !== 'string') return undefined;

  cursor.next();
  const { text } = cursor.next();
  const type = keyword === 'X' ? BINARY : SIMPLE_TYPES.get(keyword);
  if (!type || !(keyword === 'X' || isDatetime(type))) throw unsupported(`${keyword} literals`, position);
  if (isDatetime(type) && datetimeNamed(text, type) !== undefined)
    return { kind: 'literal', type, value: text, position };
  const value = keyword === 'X' ? fromHex(text) : textReader(type)(text);
  if (value !== null && value !== undefined)
    return { kind: 'literal', type, value: type.kind === 'timestamp' ? text : value, position };
  throw new SqlError(`'${text.slice(0, 80)}' is not a valid ${type.kind.toUpperCase()}`, position);
}

function seesAmount(cursor: Cursor, ahead = 0): boolean {
  const at = ahead + Number(cursor.sees('-', ahead) || cursor.sees('+', ahead));
  const unit = cursor.peek(at + 1);
  return (
    ['number', 'string'].includes(cursor.peek(at).kind) && unit.kind === 'word' && !!unitNamed(unit.text)
  );
}

function parseCount(cursor: Cursor): string {
  const isNegative = !cursor.accept('+') && cursor.accept('-');
  const count = cursor.next().text.trim().replace(/^\+/, '');
  return !isNegative ? count : count.startsWith('-') ? count.slice(1) : `-${count}`;
}

function parseIntervalLiteral(cursor: Cursor, position: Position): { type: IntervalType; value: bigint } {
  const amounts: Amount[] = [];
  if (!seesAmount(cursor)) {
    const words = cursor
      .next()
      .text.replace(/^\s*interval/i, '')
      .trim()
      .split(/\s+/);
    for (let i = 0; i < words.length; i += 2) amounts.push([words[i]!, words[i + 1] ?? '']);
    return sumOf(amounts, position);
  }
  while (seesAmount(cursor)) {
    const count = parseCount(cursor);
    if (amounts.length === 0 && cursor.sees('TO', 1)) {
      const type = parseIntervalFields(cursor);
      const value = parseInterval(count, type);
      if (value !== undefined) return { type, value };
      throw new SqlError(
        `'${count.slice(0, 80)}' is not an interval from ${type.from} to ${type.to}`,
        position,
      );
    }
    amounts.push([count, cursor.next().text]);
  }
  return sumOf(amounts, position);
}

function sumOf(amounts: readonly Amount[], position: Position): { type: IntervalType; value: bigint } {
  const parts = amounts.map(([count, word]) => {
    const [scaled, unit] = [parseScaled(count), unitNamed(word)];
    if (!scaled || !unit || scaled.scale < 0 || (scaled.scale > 0 && !/^second/i.test(word)))
      throw new SqlError(`'${`${count} ${word}`.slice(0, 80)}' is not an amount of time`, position);
    return { field: unit[0], value: (scaled.value * unit[1]) / powerOfTen(scaled.scale) };
  });
  const type = intervalOver(parts.map(({ field }) => field));
  if (countsMonths(type) !== countsMonths(intervalOver([type.to])))
    throw new SqlError('An interval cannot mix years or months with shorter units', position);
  const value = parts.reduce((sum, part) => sum + part.value, 0n);
  if (fitsInterval(value, type)) return { type, value };
  throw new SqlError('The interval is too long', position);
}
