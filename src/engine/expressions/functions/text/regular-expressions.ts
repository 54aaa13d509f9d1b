import { SqlError } from '../../../../spark/sql/sql-error.js';
import { arrayOf, BOOLEAN, type DataType, INT, STRING, type Value } from '../../../data-type.js';
import { lengthOf, substring } from '../../../values/code-points.js';
import { javaRegex } from '../../../values/java-regex.js';
import { literal } from '../../expression.js';
import { type FunctionTable, prepared, type ScalarFunction, takes } from '../definition.js';

const ONE = literal(1, INT);

/** A function of a text, a pattern and `others`. */
function matching(
  others: readonly DataType[],
  returns: DataType,
  run: (text: string, pattern: RegExp, ...rest: never[]) => Value,
): ScalarFunction {
  return {
    resolve: takes([STRING, STRING, ...others], returns),
    implement: ({ args }) => {
      const compile = prepared(args[1], javaRegex);
      return (text: string, pattern: string, ...rest: never[]) => run(text, compile(pattern), ...rest);
    },
  };
}

/** Unlike `exec`, this leaves no position behind in the pattern. */
function firstMatch(text: string, pattern: RegExp): RegExpExecArray | null {
  const match = pattern.exec(text);
  pattern.lastIndex = 0;
  return match;
}

function group(match: readonly (string | undefined)[], index: number): string {
  if (index >= 0 && index < match.length) return match[index] ?? '';
  throw new SqlError(
    `[INVALID_PARAMETER_VALUE] The pattern has groups 0 to ${match.length - 1}, and no group ${index}`,
  );
}

/** The last of `limit` parts holds all the rest. */
export function split(text: string, pattern: RegExp, limit: number): string[] {
  if (pattern.source === '(?:)' && text !== '') {
    const characters = Array.from(text);
    return limit > 0 && limit < characters.length
      ? [...characters.slice(0, limit - 1), characters.slice(limit - 1).join('')]
      : characters;
  }
  const parts: string[] = [];
  let start = 0;
  for (const { index, 0: separator } of text.matchAll(pattern)) {
    if (limit > 0 && parts.length === limit - 1) break;
    if (index === 0 && separator === '') continue;
    parts.push(text.slice(start, index));
    start = index + separator.length;
  }
  return [...parts, text.slice(start)];
}

/** In Java's replacements, `$` takes as many digits as still name a group. */
function expandReplacement(replacement: string, match: RegExpExecArray): string {
  return replacement.replace(
    /\\([^])|\$\{(\w+)\}|\$(\d+)|[$\\]/g,
    (_, escaped?: string, name?: string, digits?: string) => {
      if (escaped !== undefined) return escaped;
      if (name !== undefined && name in (match.groups ?? {})) return match.groups![name] ?? '';
      if (digits === undefined)
        throw new SqlError(`[INVALID_REGEXP_REPLACE] '${replacement}' has a stray $ or backslash`);
      let length = 1;
      while (length < digits.length && Number(digits.slice(0, length + 1)) < match.length) length++;
      return group(match, Number(digits.slice(0, length))) + digits.slice(length);
    },
  );
}

function replace(text: string, pattern: RegExp, replacement: string, position: number): string {
  if (position < 1) throw new SqlError('The position in regexp_replace must be 1 or more');
  if (position > 1 && position > lengthOf(text)) return text;
  let result = substring(text, 1, position - 1);
  const rest = text.slice(result.length);
  let start = 0;
  for (const match of rest.matchAll(pattern)) {
    result += rest.slice(start, match.index) + expandReplacement(replacement, match);
    start = match.index + match[0].length;
  }
  return result + rest.slice(start);
}

function extract(text: string, pattern: RegExp, index: number): string {
  const match = firstMatch(text, pattern);
  return match ? group(match, index) : '';
}

function extractAll(text: string, pattern: RegExp, index: number): string[] {
  return Array.from(text.matchAll(pattern), (match) => group(match, index));
}

export const REGULAR_EXPRESSIONS: FunctionTable = {
  rlike: matching([], BOOLEAN, (text, pattern) => text.search(pattern) >= 0),
  split: { ...matching([INT], arrayOf(STRING), split), defaults: { 2: literal(-1, INT) } },
  regexp_replace: { ...matching([STRING, INT], STRING, replace), defaults: { 3: ONE } },
  regexp_extract: { ...matching([INT], STRING, extract), defaults: { 2: ONE } },
  regexp_extract_all: { ...matching([INT], arrayOf(STRING), extractAll), defaults: { 2: ONE } },
  regexp_count: matching([], INT, (text, pattern) => text.match(pattern)?.length ?? 0),
  regexp_substr: {
    ...matching([], STRING, (text, pattern) => extract(text, pattern, 0) || null),
    nulls: 'adds',
  },
  regexp_instr: {
    ...matching([INT], INT, (text, pattern) => text.search(pattern) + 1),
    defaults: { 2: literal(0, INT) },
  },
};
