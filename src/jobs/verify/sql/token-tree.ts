/** SQL as a tree of its brackets. That is enough to find clauses, also in SQL that only Spark can parse. */
import { quoteValue } from '../../../spark/sql/quoting.js';
import type { Token } from '../../../spark/sql/lexer.js';
import { UserError } from '../../../base/user-error.js';
import type { Statement } from '../../statements.js';

/** A token, or a pair of brackets with all that is between them. A hint is such a pair. */
export interface Term {
  readonly token: Token;
  /** As in `Statement.words`. */
  readonly word: string;
  /** The token as it was typed, after a space if anything came between it and the one before. */
  readonly typed: string;
  readonly inside?: Phrase;
}

export type Phrase = readonly Term[];

export const HINT = '/*+';
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', [HINT]: '*/' };
const MAX_DEPTH = 500;

/** Of the tokens from `from` up to `to`. */
export function phraseOf({ text, tokens, words }: Statement, from = 0, to = tokens.length): Phrase {
  const root: Term[] = [];
  const open: { closer: string; terms: Term[] }[] = [];
  tokens.slice(from, to).forEach((token, i) => {
    const word = words[from + i] ?? '';
    if (word === open.at(-1)?.closer) return void open.pop();
    const gap = i > 0 && tokens[from + i - 1]?.end === token.start ? '' : ' ';
    const typed = gap + text.slice(token.start - tokens[0].start, token.end - tokens[0].start);
    const closer = CLOSERS[word];
    const terms: Term[] = [];
    (open.at(-1)?.terms ?? root).push({ token, word, typed, ...(closer && { inside: terms }) });
    if (closer && open.push({ closer, terms }) > MAX_DEPTH)
      throw new UserError(`Brackets nest over ${MAX_DEPTH} levels deep at line ${token.position.line}.`);
  });
  return root;
}

/** SQL that means what the phrase does, without its comments and line breaks. */
export const sqlOf = (phrase: Phrase): string => typedOf(phrase).trim();

function typedOf(phrase: Phrase): string {
  return phrase
    .map(({ word, typed, inside }) =>
      inside ? `${typed}${typedOf(inside)}${word === HINT ? ' ' : ''}${CLOSERS[word] ?? ''}` : typed,
    )
    .join('');
}

/** One text for all the ways to type a phrase: without hints, and with names in lower case and unquoted. */
export function spellingOf(phrase: Phrase): string {
  return phrase
    .filter(({ word }) => word !== HINT)
    .map(({ token, word, inside }) => {
      if (inside) return `${word}${spellingOf(inside)}${CLOSERS[word] ?? ''}`;
      if (token.kind === 'string') return quoteValue(token.text);
      const isOdd = token.kind === 'quoted' && !/^[a-z_]\w*$/i.test(token.text);
      return isOdd ? `\`${token.text}\`` : token.text.toLowerCase();
    })
    .reduce((text, next) => (text === '' || next === ',' ? text + next : `${text} ${next}`), '');
}

/** The items between its commas. */
export function itemsOf(phrase: Phrase = []): Phrase[] {
  const items: Term[][] = phrase.length > 0 ? [[]] : [];
  for (const term of phrase) {
    if (term.word === ',') items.push([]);
    else items.at(-1)?.push(term);
  }
  return items;
}

/** Whether the keywords, given with spaces between them, stand at that place. */
export function says(phrase: Phrase, at: number, keywords: string): boolean {
  return keywords.split(' ').every((word, i) => phrase[at + i]?.word === word);
}

/** Where the first of these keywords stands, or else the phrase's length. */
export function placeOf(phrase: Phrase, ...keywords: string[]): number {
  const at = phrase.findIndex(
    (_, i) => phrase[i - 1]?.word !== '.' && keywords.some((each) => says(phrase, i, each)),
  );
  return at < 0 ? phrase.length : at;
}

/** In lower case, if the term is a name or a keyword. */
export function nameOf(term: Term | undefined): string | undefined {
  return term && ['word', 'quoted'].includes(term.token.kind) ? term.token.text.toLowerCase() : undefined;
}

/** Whether the test holds anywhere in the phrase, at any depth. */
export function contains(phrase: Phrase, test: (within: Phrase, at: number) => boolean): boolean {
  return phrase.some(
    ({ inside }, at) => test(phrase, at) || (inside !== undefined && contains(inside, test)),
  );
}
