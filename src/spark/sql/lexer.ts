/** Splits Spark SQL into tokens. It knows no grammar, so it also works on SQL that only Spark can parse. */
import { type Position, SqlError } from './sql-error.js';

export interface Token {
  readonly kind: 'word' | 'quoted' | 'number' | 'string' | 'symbol' | 'end';
  /** As written, except that strings and quoted names have lost their quotes and escapes. */
  readonly text: string;
  readonly position: Position;
  readonly start: number;
  readonly end: number;
}

const BLANK = /\s+|--.*/y;
const RAW_STRING = /r'[^']*'|r"[^"]*"/iy;
const NUMBER_OR_WORD = [
  ['number', /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?:bd|[ysldf])?(?![\p{L}\d_])/iuy],
  // A name may start with a digit, as 7d_total does.
  ['word', /[\p{L}\d_]+/uy],
] as const;
// Any other character is a symbol too: SET takes raw text, and elsewhere the parser reports a syntax error.
const SYMBOL = ['symbol', /\/\*\+|\*\/|<=>|<>|<=|>=|!=|==|\|\||->|::|[^]/uy] as const;
const ESCAPES: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  // These two keep their backslash, for LIKE.
  '%': '\\%',
  _: '\\_',
};

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let [start, line, column] = [0, 1, 1];

  while (start < source.length) {
    const position = { line, column };
    let end = blankEnd(source, start, position);
    if (end === start) {
      const token = { ...readToken(source, start, position), start, position };
      tokens.push(token);
      end = token.end;
    }
    for (; start < end; start++) [line, column] = source[start] === '\n' ? [line + 1, 1] : [line, column + 1];
  }
  return [...tokens, { kind: 'end', text: '', position: { line, column }, start, end: start }];
}

function matchAt(pattern: RegExp, source: string, start: number): string {
  pattern.lastIndex = start;
  return pattern.exec(source)?.[0] ?? '';
}

/** Where the white space or comment at `start` ends. Bracketed comments nest, as in Spark. */
function blankEnd(source: string, start: number, position: Position): number {
  if (!source.startsWith('/*', start) || source[start + 2] === '+')
    return start + matchAt(BLANK, source, start).length;
  let depth = 0;
  for (const bracket of source.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += bracket[0] === '/*' ? 1 : -1;
    if (depth === 0) return start + bracket.index + 2;
  }
  throw new SqlError('Syntax error: this comment is never closed', position);
}

function readToken(source: string, start: number, position: Position): Pick<Token, 'kind' | 'text' | 'end'> {
  const raw = matchAt(RAW_STRING, source, start);
  if (raw) return { kind: 'string', text: raw.slice(2, -1), end: start + raw.length };
  const quote = source.charAt(start);
  if ('\'"`'.includes(quote)) {
    const end = quotedEnd(source, start, position);
    const body = source.slice(start + 1, end - 1);
    return quote === '`'
      ? { kind: 'quoted', text: body.replaceAll('``', '`'), end }
      : { kind: 'string', text: unescape(body, quote), end };
  }
  const [kind, pattern] = NUMBER_OR_WORD.find(([, candidate]) => matchAt(candidate, source, start)) ?? SYMBOL;
  const text = matchAt(pattern, source, start);
  return { kind, text, end: start + text.length };
}

function quotedEnd(source: string, start: number, position: Position): number {
  const quote = source.charAt(start);
  for (let i = start + 1; i < source.length; i++) {
    if (source[i] === '\\' && quote !== '`') i++;
    else if (source[i] === quote && source[++i] !== quote) return i;
  }
  throw new SqlError(`Syntax error: this ${quote} is never closed`, position);
}

function unescape(body: string, quote: string): string {
  const escapes = /\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[01][0-7]{2}|[^])|''|""/g;
  return body.replace(escapes, (match, code: string | undefined) => {
    if (code === undefined) return match.startsWith(quote) ? quote : match;
    if (code.length === 1) return ESCAPES[code] ?? code;
    return String.fromCodePoint(code.length === 3 ? parseInt(code, 8) : parseInt(code.slice(1), 16));
  });
}

/** A keyword or symbol in upper case. Anything else, such as a quoted name, is empty. */
export function spelling({ kind, text }: Token): string {
  return kind === 'word' || kind === 'symbol' ? text.toUpperCase() : '';
}
