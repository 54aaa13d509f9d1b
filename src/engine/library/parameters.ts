/** Puts values in place of a statement's `:name` or `?` markers. The lexer tells those from strings and comments. */
import { type Token, tokenize } from '../../spark/sql/lexer.js';
import { type Literal, quoteValue } from '../../spark/sql/quoting.js';
import { SqlError } from '../../spark/sql/sql-error.js';

export type SqlParameters = readonly Literal[] | Readonly<Record<string, Literal>>;

interface Marker {
  readonly start: number;
  readonly end: number;
  readonly value: Literal;
}

export function withParameters(text: string, parameters: SqlParameters | undefined): string {
  if (!parameters) return text;
  const tokens = tokenize(text);
  const markers = isList(parameters) ? positional(tokens, parameters) : named(tokens, parameters);
  const filled = markers.map(
    ({ start, value }, i) => `${text.slice(markers[i - 1]?.end, start)} ${quoteValue(value)} `,
  );
  return filled.join('') + text.slice(markers.at(-1)?.end);
}

const isList = (parameters: SqlParameters): parameters is readonly Literal[] => Array.isArray(parameters);
const isSymbol = (token: Token, text: string): boolean => token.kind === 'symbol' && token.text === text;

function positional(tokens: readonly Token[], values: readonly Literal[]): Marker[] {
  const marks = tokens.filter((token) => isSymbol(token, '?'));
  if (marks.length !== values.length)
    throw new SqlError(
      `The number of ? markers (${marks.length}) differs from the number of parameters (${values.length})`,
    );
  return marks.map(({ start, end }, i) => ({ start, end, value: values[i] as Literal }));
}

function named(tokens: readonly Token[], values: Readonly<Record<string, Literal>>): Marker[] {
  return tokens.flatMap((colon, i) => {
    const [before, name] = [tokens[i - 1], tokens[i + 1]];
    if (!isSymbol(colon, ':') || name?.kind !== 'word' || name.start !== colon.end) return [];
    // As in STRUCT<day:date>.
    if (before?.end === colon.start && before.kind !== 'symbol') return [];
    if (!Object.hasOwn(values, name.text))
      throw new SqlError(`No value was given for the parameter :${name.text}`, colon.position);
    return { start: colon.start, end: name.end, value: values[name.text] as Literal };
  });
}

/** A query without its trailing semicolons and comments, so that it can be put in parentheses. */
export function bareQuery(text: string): string {
  const last = tokenize(text).findLast((token) => token.kind !== 'end' && !isSymbol(token, ';'));
  return text.slice(0, last?.end);
}
