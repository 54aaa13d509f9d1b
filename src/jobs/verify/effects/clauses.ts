/** Reads the clauses between a statement's target and its query. A clause that is not understood is kept as text. */
import type { Properties } from '../../../spark/settings/settings.js';
import { quoteValue } from '../../../spark/sql/quoting.js';
import {
  itemsOf,
  nameOf,
  hasKeywordsAt,
  normalizedSql,
  type TokenTree,
  type TokenNode,
} from '../sql/token-tree.js';
import type { Layout } from './effect.js';

/** The clauses as written. Options, format and location are normalized later. */
export interface Clauses extends Layout {
  readonly storedAs?: string;
  readonly partitionValues: Properties;
}

type Reader = (next: TokenTree, earlier: Clauses) => Partial<Clauses> | undefined;

const TYPE_SYNONYMS: Properties = {
  integer: 'int',
  long: 'bigint',
  short: 'smallint',
  byte: 'tinyint',
  real: 'float',
  numeric: 'decimal',
  dec: 'decimal',
};

/** For each clause: its keywords, how many nodes follow them, and the function that reads those nodes. */
const CLAUSES: readonly (readonly [string, number, Reader])[] = [
  ['USING', 1, ([format]) => ({ format: nameOf(format) })],
  ['STORED AS', 1, ([format]) => ({ storedAs: nameOf(format) })],
  ['LOCATION', 1, ([path]) => ({ location: path?.token.text })],
  ['OPTIONS', 1, readOptions],
  ['WITH', 1, readOptions],
  ['TBLPROPERTIES', 1, ([list], earlier) => ({ properties: { ...earlier.properties, ...pairsOf(list) } })],
  [
    'COMMENT',
    1,
    ([text], earlier) => ({ properties: { ...earlier.properties, comment: text?.token.text ?? '' } }),
  ],
  ['PARTITIONED BY', 1, readPartitionColumns],
  ['PARTITION', 1, readPartitionValues],
  ['CLUSTERED BY', 7, readBuckets],
  ['CLUSTERED BY', 4, readBuckets],
];

export function clausesOf(head: TokenTree): Clauses {
  let clauses: Clauses = {
    options: {},
    partitionBy: [],
    properties: {},
    columns: [],
    otherClauses: '',
    partitionValues: {},
  };
  const others: TokenNode[] = [];
  const nodes = head.at(-1)?.word === 'AS' ? head.slice(0, -1) : head;
  for (let at = 0; at < nodes.length;) {
    const [length, read] = clauseAt(nodes, at, clauses) ?? [1, undefined];
    const [node] = nodes.slice(at, at + 1);
    if (read) clauses = { ...clauses, ...read };
    else if (node?.inside && others.length === 0 && clauses.columns.length === 0)
      clauses = { ...clauses, columns: itemsOf(node.inside).map(columnOf) };
    else if (node) others.push(node);
    at += length;
  }
  // Partition columns come last, wherever they are declared.
  const rank = (column: string): number => clauses.partitionBy.indexOf(column.split(' ')[0] ?? '');
  return {
    ...clauses,
    columns: clauses.columns.toSorted((a, b) => rank(a) - rank(b)),
    otherClauses: normalizedSql(others),
  };
}

function clauseAt(nodes: TokenTree, at: number, earlier: Clauses): [number, Partial<Clauses>] | undefined {
  for (const [keywords, count, read] of CLAUSES) {
    const start = at + keywords.split(' ').length;
    const clause = hasKeywordsAt(nodes, at, keywords)
      ? read(nodes.slice(start, start + count), earlier)
      : undefined;
    if (clause) return [start + count - at, clause];
  }
  return undefined;
}

function readOptions([list]: TokenTree, earlier: Clauses): Partial<Clauses> | undefined {
  if (!list?.inside) return undefined;
  const { path, ...options } = Object.fromEntries(
    Object.entries(pairsOf(list)).map(([key, value]) => [key.toLowerCase(), value]),
  );
  return { options: { ...earlier.options, ...options }, location: path ?? earlier.location };
}

/** Reads a list of pairs, each written as `a.b 'x'`, `'a.b' = 'x'` or `a.b = 1`. */
function pairsOf(list: TokenNode | undefined): Properties {
  return Object.fromEntries(
    itemsOf(list?.inside).map((item) => {
      let end = 1;
      while (item[end]?.word === '.') end += 2;
      const value = item.slice(item[end]?.word === '=' ? end + 1 : end);
      const key = item.slice(0, end).map(({ token }) => token.text);
      const isText = value.length === 1 && value[0]?.token.kind === 'string';
      return [key.join(''), isText ? (value[0]?.token.text ?? '') : normalizedSql(value)];
    }),
  );
}

/** An item is a name, a name with its type, or a transform such as `days(at)`. */
function readPartitionColumns([list]: TokenTree, earlier: Clauses): Partial<Clauses> {
  const items = itemsOf(list?.inside);
  const hasType = (item: TokenTree): boolean => nameOf(item[1]) !== undefined;
  return {
    partitionBy: items.map((item) => normalizedSql(hasType(item) ? item.slice(0, 1) : item)),
    columns: [...earlier.columns, ...items.filter(hasType).map(columnOf)],
  };
}

/** A partition column without a value is ignored, since taking the value from each row is the default. */
function readPartitionValues([list]: TokenTree): Partial<Clauses> {
  const fixed = itemsOf(list?.inside).filter((item) => item.length > 1);
  return {
    partitionValues: Object.fromEntries(
      fixed.map((item) => [normalizedSql(item.slice(0, 1)), valueOf(item.slice(2))]),
    ),
  };
}

/** A partition's value is text, so `2`, `2L` and `'2'` are one partition. */
function valueOf(value: TokenTree): string {
  const [only, ...rest] = value[0]?.word === 'DATE' && value.length === 2 ? value.slice(1) : value;
  if (!only || rest.length > 0) return normalizedSql(value);
  const { kind, text } = only.token;
  if (kind === 'string') return quoteValue(text);
  const digits = kind === 'number' ? /^0*(\d+)[ysl]?$/i.exec(text)?.[1] : undefined;
  return digits === undefined ? normalizedSql(value) : quoteValue(digits);
}

/** Reads `(a) [SORTED BY (b)] INTO 4 BUCKETS`. */
function readBuckets(nodes: TokenTree): Partial<Clauses> | undefined {
  const isSorted = hasKeywordsAt(nodes, 1, 'SORTED BY');
  if (nodes.length !== (isSorted ? 7 : 4) || nodes.at(-1)?.word !== 'BUCKETS') return undefined;
  const names = (list: TokenNode | undefined): string[] =>
    itemsOf(list?.inside).map((item) => normalizedSql(item.filter(({ word }) => word !== 'ASC')));
  const count = Number(nodes.at(-2)?.token.text);
  return { buckets: { count, by: names(nodes[0]), sortedBy: isSorted ? names(nodes[3]) : [] } };
}

function columnOf(item: TokenTree): string {
  const [name, type, rest] = [item.slice(0, 1), item.slice(1, 2), item.slice(2)].map(normalizedSql);
  return [name, TYPE_SYNONYMS[type ?? ''] ?? type, rest].filter(Boolean).join(' ');
}
