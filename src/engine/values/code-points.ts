/** Spark counts a string's code points, while JavaScript counts UTF-16 units, of which some code points take two. */
import { constants } from 'node:buffer';
import { SqlError } from '../../spark/sql/sql-error.js';

const SECOND_HALF = /[\udc00-\udfff]/;

/** The text itself where that can be indexed by code point. */
export const charactersOf = (text: string): string | string[] =>
  SECOND_HALF.test(text) ? Array.from(text) : text;
export const lengthOf = (text: string): number => charactersOf(text).length;

/** Positions count from 1, or from the end where negative. 0 is taken as 1. */
export function substring(text: string, position: number, count = Infinity): string {
  const characters = charactersOf(text);
  const start = position < 0 ? characters.length + position : Math.max(position - 1, 0);
  const part = characters.slice(Math.max(start, 0), Math.max(start + count, 0));
  return typeof part === 'string' ? part : part.join('');
}

export function checkLength(length: number): void {
  if (length > constants.MAX_STRING_LENGTH)
    throw new SqlError(
      `A string of ${length} characters is over the limit of ${constants.MAX_STRING_LENGTH}`,
    );
}

export function join(parts: readonly string[], separator: string): string {
  checkLength(parts.reduce((sum, part) => sum + part.length + separator.length, 0));
  return parts.join(separator);
}
