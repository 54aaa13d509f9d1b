/** Java's patterns for dates and times, such as `yyyy-MM-dd`. */
import { SqlError } from '../../../spark/sql/sql-error.js';

/** A run of one letter, a text that stands for itself, or an end of an optional part. */
export type PatternPiece = { readonly field: string } | { readonly text: string } | '[' | ']';

// prettier-ignore
export const MONTH_NAMES = [
  'January', 'February', 'March', 'April', 'May', 'June',
  'July', 'August', 'September', 'October', 'November', 'December',
];
export const DAY_NAMES = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

const FIELD = /^(y{1,6}|[MLEQq]{1,4}|D{1,3}|[dHhkKms]{1,2}|S{1,9}|a|G{1,4}|[XxZ]{1,5}|VV|z{1,4}|O|OOOO|F)$/;

export function parsePattern(pattern: string): PatternPiece[] {
  return Array.from(pattern.matchAll(/'((?:[^']|'')+)'|''|([a-zA-Z])\2*|[^]/g), ([piece, quoted, letter]) => {
    if (quoted !== undefined || piece === "''") return { text: (quoted ?? piece).replaceAll("''", "'") };
    if (letter ? !FIELD.test(piece) : "'{}#".includes(piece))
      throw new SqlError(
        `[INVALID_DATETIME_PATTERN] Spark has no ${piece} in a pattern such as '${pattern}'`,
      );
    return piece === '[' || piece === ']' ? piece : letter ? { field: piece } : { text: piece };
  });
}

/** Four pattern letters mean the whole name, and fewer mean its first three characters. */
export const nameFor = (field: string, name: string): string =>
  field.length === 4 ? name : name.slice(0, 3);
