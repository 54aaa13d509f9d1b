/** Translates Java's regular expressions into JavaScript's, and refuses what has no translation. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { unsupported } from '../unsupported.js';

const BREAKS = String.raw`\n\r\x85\u2028\u2029`;
const WORD = String.raw`[\p{L}\p{Nd}_]`;
const END = '(?![^])';
const END_OR_LAST_BREAK = String.raw`(?=(?:\r\n|[${BREAKS}])?${END})(?!(?<=\r)\n)`;

/** The contents of each character class. Java's classes match only ASCII in cases where JavaScript's match more. */
const SETS = new Map(
  Object.entries({
    '\\s': String.raw`\t-\r `,
    '\\S': String.raw`\0-\x08\x0e-\x1f!-\u{10ffff}`,
    '\\h': String.raw` \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000`,
    '\\v': String.raw`\x0b\f${BREAKS}`,
    '\\p{Alpha}': 'a-zA-Z',
    '\\p{Alnum}': 'a-zA-Z0-9',
    '\\p{Lower}': 'a-z',
    '\\p{Upper}': 'A-Z',
    '\\p{Digit}': '0-9',
    '\\p{XDigit}': '0-9a-fA-F',
    '\\p{Space}': String.raw`\t-\r `,
    '\\p{Blank}': String.raw` \t`,
    '\\p{Punct}': String.raw`!-/:-@\[-\x60{-~`,
    '\\p{ASCII}': String.raw`\0-\x7f`,
  }),
);
const ANCHORS = new Map(
  Object.entries({
    '\\A': '(?<![^])',
    '\\z': END,
    '\\Z': END_OR_LAST_BREAK,
    '\\b': `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`,
    '\\B': `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`,
  }),
);
const SHARED_ESCAPE = /^\\([dDwWtnrf1-9]|x..|u....|k<\w+>|[pP]\{[A-Z][a-z]?\})$/;
const ESCAPE = String.raw`\\(?:Q[^]*?(?:\\E|$)|[pP]\{\w+\}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|k<\w+>|[^])`;
const TOKENS = new RegExp(
  String.raw`${ESCAPE}|\[\^?\]?(?:\\[^]|[^\]\\])*\]|\(\?[^:=!<]|(?:[*+?]|\{\d+,?\d*\})[+?]?|[^]`,
  'gu',
);
const CLASS_TOKENS = new RegExp(`${ESCAPE}|&&|[^]`, 'gu');

const exactly = (text: string): string =>
  Array.from(text, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`).join('');
const refused = (token: string): SqlError => unsupported(`${token} in a regular expression`);

/** The result has the `g` flag. */
export function javaRegex(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([imsu]+)\)/.exec(pattern) ?? [];
  // Without `u`, Java ignores the case of ASCII letters only, which JavaScript cannot be told.
  if (flags.includes('i') && !flags.includes('u') && /(?![a-zA-Z])\p{Cased}/u.test(pattern))
    throw refused('(?i) with letters beyond ASCII, except as (?iu),');
  const source = pattern.slice(prefix.length).replace(TOKENS, (token) => translate(token, flags));
  try {
    return new RegExp(source, flags.includes('i') ? 'giu' : 'gu');
  } catch {
    throw new SqlError(
      `[INVALID_PARAMETER_VALUE] '${pattern.slice(0, 80)}' is not a valid regular expression`,
    );
  }
}

function translate(token: string, flags: string): string {
  if (token === '.') return flags.includes('s') ? '[^]' : `[^${BREAKS}]`;
  if (token === '$')
    return flags.includes('m') ? String.raw`(?![^${BREAKS}])(?!(?<=\r)\n)` : END_OR_LAST_BREAK;
  if (token === '^') return flags.includes('m') ? String.raw`(?<![^${BREAKS}])(?!(?<=\r)\n)(?=[^])` : '^';
  if (token === ']' || token === '}') return exactly(token);
  if (token.length > 1 && token.startsWith('[')) return translateClass(token);
  if (token.startsWith('\\'))
    return ANCHORS.get(token) ?? (SETS.has(token) ? `[${SETS.get(token)!}]` : translateEscape(token));
  if (token.startsWith('(?') || (token.length > 1 && token.endsWith('+'))) throw refused(token);
  return token;
}

function translateEscape(token: string): string {
  if (token.startsWith('\\Q')) return exactly(token.slice(2).replace(/\\E$/, ''));
  if (SHARED_ESCAPE.test(token)) return token;
  if (/^\\[\da-z]/i.test(token)) throw refused(token);
  return token === '\\' ? token : exactly(token.slice(1));
}

function translateClass(text: string): string {
  const opening = text.startsWith('[^') ? '[^' : '[';
  const tokens = text.slice(opening.length, -1).match(CLASS_TOKENS) ?? [];
  const isSet = (token = ''): boolean => SETS.has(token) || /^\\[dwp]/i.test(token);
  const parts = tokens.map((token, i) => {
    if (token === '[' || token === '&&') throw refused(`${token} inside brackets`);
    if (token === '-') return isSet(tokens[i - 1]) || isSet(tokens[i + 1]) ? exactly(token) : token;
    return SETS.get(token) ?? (token.startsWith('\\') ? translateEscape(token) : exactly(token));
  });
  // Java reads the `]` of `[]` as a member, so that class is never closed.
  return parts.length === 0 ? opening : `${opening}${parts.join('')}]`;
}
