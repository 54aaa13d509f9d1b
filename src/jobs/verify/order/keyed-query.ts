/** Rewrites a sorted query into a "keyed query", which also returns each row's sort keys, even those not selected. */
import { quoteName } from '../../../spark/sql/quoting.js';
import { contains, nameOf, hasKeywordsAt, normalizedSql, sqlOf, type TokenTree } from '../sql/token-tree.js';
import type { Layer, Sort } from './find-sorts.js';
import { aggregates, selectItemsOf, selectOf, type SelectItem, type SortKey } from './query-parts.js';

/** How many rows past a LIMIT are searched for ties with its last row. */
const MOST_TIES = 100_000;

export interface Shape {
  readonly columns: readonly string[];
  readonly types: readonly string[];
}

/** A sort key as a column of the keyed query. `c0` is the first original column, and `k0` the first added one. */
export interface KeyColumn extends Omit<SortKey, 'value'> {
  readonly column: string;
}

export interface KeyedQuery {
  readonly keys: readonly KeyColumn[];
  /** Undefined if a key cannot be carried to the output. */
  readonly sql: string | undefined;
}

/** Where a key's value comes from: an output column, the sorted SELECT's input, or that SELECT's own columns. */
type Origin = { readonly output: number } | { readonly input: string } | { readonly columns: string };

export const isOutput = ({ column }: KeyColumn): boolean => column.startsWith('c');

/** The count of a LIMIT that applies directly to the sort, and so may keep only some of a group of tied rows. */
export function limitOf({ isTotal, query, layers }: Sort): number | undefined {
  const count = /^limit (\d+)$/.exec(normalizedSql(query.limitClauses))?.[1];
  return count !== undefined && isTotal && layers.every(isTransparent) ? Number(count) : undefined;
}

/** If the sort has such a LIMIT, the keyed query reads past it to find the tied rows. */
export function keyedQuery(sort: Sort, shape: Shape): KeyedQuery {
  const { query, layers } = sort;
  const select = selectOf(query.body);
  const items = select && selectItemsOf(select);
  const outputs = layers.every(keepsColumns) ? shape.columns.map((name) => name.toLowerCase()) : undefined;
  const keys = expandAll(sort.keys, outputs ?? items ?? []);
  const origins = keys.map(({ value }) => originOf(value, items, outputs));
  const added = (kind: 'input' | 'columns'): { name: string; item: string }[] =>
    origins.flatMap((origin, i) => {
      const value =
        kind === 'input' ? 'input' in origin && origin.input : 'columns' in origin && origin.columns;
      return value === false ? [] : { name: `k${i}`, item: `${value} AS shufflewatch_k${i}` };
    });
  const [inner, outer] = [added('input'), added('columns')];
  const withItems = (list: string, more: typeof inner): string =>
    [list, ...more.map(({ item }) => item)].join(', ');

  const body = select
    ? `${sqlOf(select.opening)} ${withItems(sqlOf(select.list), inner)} ${sqlOf(select.rest)}`
    : sqlOf(query.body);
  const limit = limitOf(sort);
  const limitClauses = limit === undefined ? sqlOf(query.limitClauses) : `LIMIT ${limit + MOST_TIES}`;
  const sorted = `${sqlOf(query.ctes)} ${body} ${sqlOf(query.sortClauses)} ${limitClauses}`;
  const names = [...inner, ...outer].map(({ name }) => name);
  const { sql, trailing } = layers.reduce((rows, layer) => through(layer, rows, names), {
    sql: `SELECT ${withItems('*', outer)} FROM (${sorted})`,
    trailing: 0,
  });
  return {
    keys: keys.map(({ descending, nullsFirst }, i) => {
      const origin = origins[i];
      return { column: origin && 'output' in origin ? `c${origin.output}` : `k${i}`, descending, nullsFirst };
    }),
    sql: layers.some(({ renames }) => renames) ? undefined : named(sql, shape.types, names, trailing),
  };
}

/** `ORDER BY ALL` sorts by every column. */
function expandAll(keys: readonly SortKey[], columns: readonly unknown[]): readonly SortKey[] {
  const [key] = keys;
  const [node] = key?.value ?? [];
  if (!key || node?.word !== 'ALL' || key.value.length > 1 || columns.length === 0) return keys;
  return columns.map((_, i) => ({
    ...key,
    value: [
      { ...node, word: '', token: { ...node.token, kind: 'number', text: `${i + 1}` }, typed: `${i + 1}` },
    ],
  }));
}

/** As in Spark, a name refers to a column of the SELECT if there is one, and otherwise to a column of its input. */
function originOf(
  value: TokenTree,
  items: readonly SelectItem[] | undefined,
  outputs: readonly string[] | undefined,
): Origin {
  const [only] = value.length === 1 ? value : [];
  const name = nameOf(only);
  const aliases = (items ?? []).map(({ alias }) => alias);
  const usesAlias =
    !aggregates(value) &&
    contains(value, (nodes, at) => {
      const isColumn = nodes[at - 1]?.word !== '.' && nodes[at + 1]?.word !== '(';
      return isColumn && nameOf(nodes[at]) !== undefined && aliases.includes(nameOf(nodes[at]));
    });
  // An item's index equals its column's index only before the first star.
  const star = items?.findIndex(({ isStar }) => isStar) ?? -1;
  const placed = items?.slice(0, star < 0 ? undefined : star) ?? [];
  const ordinal =
    only?.token.kind === 'number' && /^\d+$/.test(only.token.text) ? Number(only.token.text) - 1 : undefined;
  const item =
    ordinal ??
    (usesAlias ? -1 : placed.findIndex((each) => normalizedSql(each.value) === normalizedSql(value)));

  if (outputs) {
    const output = name !== undefined && outputs.includes(name) ? outputs.indexOf(name) : item;
    if (output >= 0) return { output };
  } else if (ordinal !== undefined) {
    const { alias, value: expression } = placed[ordinal] ?? {};
    // If no such item is known, the keyed query fails, and the order counts as unproved.
    return alias === undefined ? { input: sqlOf(expression ?? []) } : { columns: quoteName(alias) };
  }
  return usesAlias || !items ? { columns: sqlOf(value) } : { input: sqlOf(value) };
}

/** `trailing` counts the columns that follow the added ones. */
interface Keyed {
  readonly sql: string;
  readonly trailing: number;
}

function through(
  { query, select, alias, filter }: Layer,
  { sql, trailing }: Keyed,
  names: readonly string[],
): Keyed {
  const items = select && selectItemsOf(select);
  const star = items?.findIndex(({ isStar }) => isStar) ?? 0;
  const list = [
    select ? sqlOf(select.list) : '*',
    ...(star < 0 ? names.map((name) => `shufflewatch_${name}`) : []),
  ];
  const source = `(${sql}) ${alias === undefined ? '' : quoteName(alias)} ${sqlOf(filter)}`;
  return {
    sql: `${sqlOf(query.ctes)} SELECT ${list.join(', ')} FROM ${source} ${sqlOf(query.limitClauses)}`,
    trailing: star < 0 ? 0 : trailing + (items?.length ?? 1) - star - 1,
  };
}

/** Gives every column a name and a type that Parquet accepts. */
function named(sql: string, types: readonly string[], added: readonly string[], trailing: number): string {
  const own = types.map((_, i) => `c${i}`);
  const cells = own.map((name, i) =>
    /map<|void|interval/.test(types[i] ?? '') ? `CAST(${name} AS STRING) AS ${name}` : name,
  );
  const all = own.toSpliced(own.length - trailing, 0, ...added);
  return `SELECT ${[...cells, ...added].join(', ')} FROM (${sql}) AS keyed(${all.join(', ')})`;
}

const keepsColumns = ({ select, filter, renames }: Layer): boolean =>
  !renames && !hasKeywordsAt(filter, 0, 'LATERAL') && (!select || normalizedSql(select.list) === '*');

const isTransparent = (layer: Layer): boolean =>
  keepsColumns(layer) && layer.filter.length + layer.query.limitClauses.length === 0;
