/** SQL tokens, nested by their brackets. That is enough to find clauses, even in SQL that only Spark can parse. */
import { UserError } from '../../../base/user-error.js';
import type { Token } from '../../../spark/sql/lexer.js';
import { quoteValue } from '../../../spark/sql/quoting.js';
import type { Statement } from '../../statements.js';

/** A token, or a pair of brackets with all that is between them. A hint is such a pair. */
export interface TokenNode {
  readonly token: Token;
  /** As in `Statement.words`. */
  readonly word: string;
  /** The token as it was typed, after a space if anything came between it and the one before. */
  readonly typed: string;
  readonly inside?: TokenTree;
}

export type TokenTree = readonly TokenNode[];

export const HINT = '/*+';
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', [HINT]: '*/' };
const MAX_DEPTH = 500;

/** Builds the tree of the statement's tokens from `from` up to `to`. */
export function tokenTreeOf({ text, tokens, words }: Statement, from = 0, to = tokens.length): TokenTree {
  const root: TokenNode[] = [];
  const open: { closer: string; nodes: TokenNode[] }[] = [];
  tokens.slice(from, to).forEach((token, i) => {
    const word = words[from + i] ?? '';
    if (word === open.at(-1)?.closer) return void open.pop();
    const gap = i > 0 && tokens[from + i - 1]?.end === token.start ? '' : ' ';
    const typed = gap + text.slice(token.start - tokens[0].start, token.end - tokens[0].start);
    const closer = CLOSERS[word];
    const nodes: TokenNode[] = [];
    (open.at(-1)?.nodes ?? root).push({ token, word, typed, ...(closer && { inside: nodes }) });
    if (closer && open.push({ closer, nodes }) > MAX_DEPTH)
      throw new UserError(`Brackets nest over ${MAX_DEPTH} levels deep at line ${token.position.line}.`);
  });
  return root;
}

/** Prints the tree as SQL, without comments and line breaks. */
export const sqlOf = (tree: TokenTree): string => typedOf(tree).trim();

function typedOf(tree: TokenTree): string {
  return tree
    .map(({ word, typed, inside }) =>
      inside ? `${typed}${typedOf(inside)}${word === HINT ? ' ' : ''}${CLOSERS[word] ?? ''}` : typed,
    )
    .join('');
}

/** Prints the tree for comparison: without hints, and with names unquoted and in lower case. */
export function normalizedSql(tree: TokenTree): string {
  return tree
    .filter(({ word }) => word !== HINT)
    .map(({ token, word, inside }) => {
      if (inside) return `${word}${normalizedSql(inside)}${CLOSERS[word] ?? ''}`;
      if (token.kind === 'string') return quoteValue(token.text);
      const isOdd = token.kind === 'quoted' && !/^[a-z_]\w*$/i.test(token.text);
      return isOdd ? `\`${token.text}\`` : token.text.toLowerCase();
    })
    .reduce((text, next) => (text === '' || next === ',' ? text + next : `${text} ${next}`), '');
}

/** Splits a list at its commas. */
export function itemsOf(tree: TokenTree = []): TokenTree[] {
  const items: TokenNode[][] = tree.length > 0 ? [[]] : [];
  for (const node of tree) {
    if (node.word === ',') items.push([]);
    else items.at(-1)?.push(node);
  }
  return items;
}

/** Whether the space-separated keywords start at that index. */
export function hasKeywordsAt(tree: TokenTree, at: number, keywords: string): boolean {
  return keywords.split(' ').every((word, i) => tree[at + i]?.word === word);
}

/** The index of the first of these keywords, or the tree's length if it has none. */
export function indexOfKeywords(tree: TokenTree, ...keywords: string[]): number {
  const at = tree.findIndex(
    (_, i) => tree[i - 1]?.word !== '.' && keywords.some((each) => hasKeywordsAt(tree, i, each)),
  );
  return at < 0 ? tree.length : at;
}

/** The node's text in lower case, if it is a name or a keyword. */
export function nameOf(node: TokenNode | undefined): string | undefined {
  return node && ['word', 'quoted'].includes(node.token.kind) ? node.token.text.toLowerCase() : undefined;
}

/** Whether the test holds for any node, at any depth. */
export function contains(tree: TokenTree, test: (within: TokenTree, at: number) => boolean): boolean {
  return tree.some(({ inside }, at) => test(tree, at) || (inside !== undefined && contains(inside, test)));
}
