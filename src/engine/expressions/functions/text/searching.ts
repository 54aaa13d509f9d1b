/** Functions that look for one string in another. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import { BOOLEAN, INT, STRING } from '../../../data-type.js';
import { charactersOf, join, lengthOf, substring } from '../../../values/code-points.js';
import { likeMatcher, parseLike } from '../../../values/like-pattern.js';
import { literal } from '../../expression.js';
import {
  type FunctionTable,
  plain,
  prepared,
  refuseBinary,
  type ScalarFunction,
  takes,
} from '../definition.js';

const test = (run: (text: string, part: string) => boolean): ScalarFunction => ({
  ...plain([STRING, STRING], BOOLEAN, run),
  expand: refuseBinary,
});

function locate(part: string | null, text: string | null, start: number | null): number | null {
  if (start === null) return 0;
  if (part === null || text === null) return null;
  if (start < 1 || part === '') return start < 1 ? 0 : 1;
  const at = text.indexOf(part, substring(text, 1, start - 1).length);
  return at < 0 ? 0 : lengthOf(text.slice(0, at)) + 1;
}

function splitPart(text: string, delimiter: string, index: number): string {
  if (index === 0) throw new SqlError('[INVALID_INDEX_OF_ZERO] split_part counts from 1, or back from -1');
  return (delimiter === '' ? [text] : text.split(delimiter)).at(index > 0 ? index - 1 : index) ?? '';
}

/** Occurrences may overlap. */
function substringIndex(text: string, delimiter: string, count: number): string {
  if (delimiter === '' || count === 0) return '';
  let at = count > 0 ? -1 : text.length;
  for (let left = Math.abs(count); left > 0; left--) {
    at = count > 0 ? text.indexOf(delimiter, at + 1) : at > 0 ? text.lastIndexOf(delimiter, at - 1) : -1;
    if (at < 0) return text;
  }
  return count > 0 ? text.slice(0, at) : text.slice(at + delimiter.length);
}

function translate(text: string, from: string, to: string): string {
  const [sources, targets] = [charactersOf(from), charactersOf(to)];
  const replaced = (character: string): string =>
    sources.includes(character) ? (targets[sources.indexOf(character)] ?? '') : character;
  return Array.from(text, replaced).join('');
}

function levenshtein(first: string, second: string): number {
  const target = Array.from(second);
  let above = Array.from({ length: target.length + 1 }, (_, i) => i);
  for (const character of first) {
    const row = [above[0]! + 1];
    for (const [i, other] of target.entries())
      row.push(Math.min(row[i]! + 1, above[i + 1]! + 1, above[i]! + Number(character !== other)));
    above = row;
  }
  return above.at(-1)!;
}

const like: ScalarFunction = {
  resolve: takes([STRING, STRING, STRING], BOOLEAN, 2),
  implement: ({ args: [, pattern, escape] }) => {
    const character = escape?.kind === 'literal' ? String(escape.value) : escape ? '' : '\\';
    if (lengthOf(character) !== 1) throw new SqlError('ESCAPE takes one constant character');
    const matcher = prepared(pattern, (text) => likeMatcher(parseLike(text, character)));
    return (text: string, wanted: string) => matcher(wanted)(text);
  },
};

export const SEARCHING: FunctionTable = {
  like,
  ilike: {
    expand: ([text, pattern, ...escape], apply) =>
      text && pattern && apply('like', apply('lower', text), apply('lower', pattern), ...escape),
  },
  startswith: test((text, part) => text.startsWith(part)),
  endswith: test((text, part) => text.endsWith(part)),
  contains: test((text, part) => text.includes(part)),
  locate: {
    ...plain([STRING, STRING, INT], INT, locate),
    nulls: 'handles',
    defaults: { 2: literal(1, INT) },
  },
  instr: plain([STRING, STRING], INT, (text: string, part: string) => locate(part, text, 1)),
  find_in_set: plain(
    [STRING, STRING],
    INT,
    (item: string, list: string) => list.split(',').indexOf(item) + 1,
  ),
  split_part: plain([STRING, STRING, INT], STRING, splitPart),
  substring_index: plain([STRING, STRING, INT], STRING, substringIndex),
  replace: {
    ...plain([STRING, STRING, STRING], STRING, (text: string, part: string, replacement: string) =>
      part === '' ? text : join(text.split(part), replacement),
    ),
    defaults: { 2: literal('', STRING) },
  },
  translate: plain([STRING, STRING, STRING], STRING, translate),
  levenshtein: plain([STRING, STRING], INT, levenshtein),
};
