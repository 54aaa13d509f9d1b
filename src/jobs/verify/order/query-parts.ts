/** Splits a query into the parts that affect the order of its rows. */
import { AGGREGATES } from '../../../engine/index.js';
import {
  contains,
  HINT,
  itemsOf,
  nameOf,
  indexOfKeywords,
  hasKeywordsAt,
  normalizedSql,
  type TokenTree,
} from '../sql/token-tree.js';

export interface QueryParts {
  /** The WITH clause. */
  readonly ctes: TokenTree;
  readonly body: TokenTree;
  /** ORDER BY, SORT BY, CLUSTER BY and DISTRIBUTE BY. */
  readonly sortClauses: TokenTree;
  /** LIMIT and OFFSET. */
  readonly limitClauses: TokenTree;
}

export interface Select {
  /** SELECT, its hints and its DISTINCT. */
  readonly opening: TokenTree;
  readonly list: TokenTree;
  /** The FROM clause and everything after it. */
  readonly rest: TokenTree;
}

export interface SelectItem {
  readonly value: TokenTree;
  readonly alias?: string;
  readonly isStar: boolean;
}

export interface SortKey {
  readonly value: TokenTree;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

const BODY_START = /^(SELECT|VALUES|TABLE|FROM|\()$/;
/** After one of these, a name is an operand and no alias. */
const OPERATOR = /^(AND|OR|NOT|IS|R?LIKE|ILIKE|REGEXP|ESCAPE|DIV|FROM|OVER|COLLATE|TO|[^\w([]+)$/;

export function partsOf(query: TokenTree): QueryParts {
  const start =
    query[0]?.word === 'WITH'
      ? query.findIndex(({ word }, at) => query[at - 1]?.inside && BODY_START.test(word))
      : 0;
  const rest = query.slice(Math.max(start, 0));
  const sortAt = indexOfKeywords(rest, 'ORDER BY', 'SORT BY', 'CLUSTER BY', 'DISTRIBUTE BY');
  // A column may be named `limit` or `offset`, but only the keyword is followed by a number or a bracket.
  const limitAt = rest.findIndex(
    ({ word }, at) =>
      /^(LIMIT|OFFSET)$/.test(word) &&
      (rest[at + 1]?.token.kind === 'number' || /^(ALL|\(|\$)$/.test(rest[at + 1]?.word ?? '')),
  );
  const end = limitAt < 0 || (limitAt < sortAt && sortAt < rest.length) ? rest.length : limitAt;
  return {
    ctes: query.slice(0, Math.max(start, 0)),
    body: rest.slice(0, Math.min(sortAt, end)),
    sortClauses: rest.slice(sortAt, end),
    limitClauses: rest.slice(end),
  };
}

/** The keys of its ORDER BY, SORT BY or CLUSTER BY. */
export function sortKeysOf({ sortClauses }: QueryParts): SortKey[] {
  return itemsOf(
    sortClauses.slice(indexOfKeywords(sortClauses, 'ORDER BY', 'SORT BY', 'CLUSTER BY') + 2),
  ).map((item) => {
    const hasNulls = item.length > 2 && item.at(-2)?.word === 'NULLS';
    const directed = hasNulls ? item.slice(0, -2) : item;
    const direction = directed.length > 1 && directed.at(-2)?.word !== '.' ? directed.at(-1)?.word : '';
    const descending = direction === 'DESC';
    return {
      value: descending || direction === 'ASC' ? directed.slice(0, -1) : directed,
      descending,
      nullsFirst: hasNulls ? item.at(-1)?.word === 'FIRST' : !descending,
    };
  });
}

/** Undefined unless the body is one SELECT. */
export function selectOf(body: TokenTree): Select | undefined {
  const isCombined = body.some(
    ({ word }, at) =>
      (/^(UNION|INTERSECT|EXCEPT|MINUS)$/.test(word) && body[at - 1]?.word !== '*') ||
      hasKeywordsAt(body, at, '| >'),
  );
  if (body[0]?.word !== 'SELECT' || isCombined) return undefined;
  const start = body.findIndex(({ word }, at) => at > 0 && ![HINT, 'DISTINCT', 'ALL'].includes(word));
  const from = body.findIndex(
    ({ word }, at) => word === 'FROM' && !/^(DISTINCT|\.)$/.test(body[at - 1]?.word ?? ''),
  );
  const end = from < 0 ? body.length : from;
  return { opening: body.slice(0, start), list: body.slice(start, end), rest: body.slice(end) };
}

export function selectItemsOf({ list }: Select): SelectItem[] {
  return itemsOf(list).map((item) => {
    const isStar = item.some(({ word }, at) => word === '*' && (item[at - 1]?.word ?? '.') === '.');
    const [previous, last] = [item.at(-2), item.at(-1)];
    const alias =
      previous && !OPERATOR.test(previous.word) && last?.word !== 'END' ? nameOf(last) : undefined;
    return {
      value: alias === undefined ? item : item.slice(0, previous?.word === 'AS' ? -2 : -1),
      alias,
      isStar,
    };
  });
}

/** Each hint that moves rows between partitions, such as `repartition (1)`. */
export function partitionHintsOf({ opening }: Select): string[] {
  return opening
    .flatMap(({ word, inside = [] }) =>
      word === HINT ? inside.map((_, at) => inside.slice(at, at + 2)) : [],
    )
    .filter(([name]) => /^(REPARTITION|REBALANCE|COALESCE)/.test(name?.word ?? ''))
    .map(normalizedSql);
}

export const aggregates = (tree: TokenTree): boolean =>
  contains(tree, (nodes, at) => nodes[at + 1]?.word === '(' && AGGREGATES.has(nameOf(nodes[at]) ?? ''));
