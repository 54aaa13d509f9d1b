import { constants } from 'node:buffer';
import { createHash } from 'node:crypto';
import { arrayOf, INT, STRING, type Value } from '../../data-type.js';
import { SqlError } from '../../sql-error.js';
import { type FunctionTable, takes, takesAlike } from './definition.js';

function checkLength(length: number): void {
  if (length > constants.MAX_STRING_LENGTH)
    throw new SqlError(
      `A string of ${length} characters is over the limit of ${constants.MAX_STRING_LENGTH}`,
    );
}

function join(parts: readonly string[], separator: string): string {
  checkLength(parts.reduce((sum, part) => sum + part.length + separator.length, 0));
  return parts.join(separator);
}

function repeat(text: string, times: number): string {
  checkLength(text.length * times);
  return text.repeat(Math.max(times, 0));
}

/** Spark counts code points, and JavaScript counts the two halves of a large one. */
function length(text: string): number {
  return text.length - (text.match(/[\udc00-\udfff]/g)?.length ?? 0);
}

/** Positions count from 1, or from the end where negative. 0 is taken as 1. */
function substring(text: string, position: number, count = Infinity): string {
  const characters = length(text) === text.length ? text : Array.from(text);
  const start = position < 0 ? characters.length + position : Math.max(position - 1, 0);
  const part = characters.slice(Math.max(start, 0), Math.max(start + count, 0));
  return typeof part === 'string' ? part : part.join('');
}

function sha2(text: string, bits: number): string | null {
  if (![0, 224, 256, 384, 512].includes(bits)) return null;
  return createHash(`sha${bits || 256}`)
    .update(text)
    .digest('hex');
}

function concatWithSeparator(
  separator: string | null,
  ...parts: (string | null | (string | null)[])[]
): Value {
  return separator === null
    ? null
    : join(
        parts.flat().filter((part) => part !== null),
        separator,
      );
}

export const STRINGS: FunctionTable = {
  length: { resolve: takes([STRING], INT), implement: () => length },
  lower: { resolve: takes([STRING], STRING), implement: () => (text: string) => text.toLowerCase() },
  upper: { resolve: takes([STRING], STRING), implement: () => (text: string) => text.toUpperCase() },
  repeat: { resolve: takes([STRING, INT], STRING), implement: () => repeat },
  substring: { resolve: takes([STRING, INT, INT], STRING, 2), implement: () => substring },
  sha2: {
    // Spark hashes BINARY, to which only a string converts.
    resolve: (types) =>
      ['string', 'void'].includes(types[0]?.kind ?? '') ? takes([STRING, INT], STRING)(types) : undefined,
    implement: () => sha2,
    nulls: 'adds',
  },
  concat: {
    resolve: (types) =>
      types.some(({ kind }) => kind === 'array')
        ? takesAlike([1, Infinity], (type) => type)(types)
        : { parameters: types.map(() => STRING), returns: STRING },
    implement: ({ type }) =>
      type.kind === 'array'
        ? (...arrays: Value[][]) => arrays.flat()
        : (...parts: string[]) => join(parts, ''),
  },
  concat_ws: {
    resolve: (types) =>
      types[0] &&
      types[0].kind !== 'array' &&
      types.every((type) => type.kind !== 'array' || type.element.kind !== 'array')
        ? {
            parameters: types.map(({ kind }) => (kind === 'array' ? arrayOf(STRING) : STRING)),
            returns: STRING,
          }
        : undefined,
    implement: () => concatWithSeparator,
    nulls: 'handles',
  },
};
