/**
 * Finds the sort, if any, that decides the order of each result and write. It may lie in a subquery, a CTE or a
 * view, as long as the SELECTs above it only pick columns and rows, which keeps the order on both engines.
 */
import type { Job } from '../../engine.js';
import { statementsOf, type Statement } from '../../statements.js';
import { actionOf, type Action } from '../sql/actions.js';
import {
  contains,
  itemsOf,
  nameOf,
  tokenTreeOf,
  indexOfKeywords,
  hasKeywordsAt,
  sqlOf,
  type TokenTree,
} from '../sql/token-tree.js';
import {
  aggregates,
  partitionHintsOf,
  partsOf,
  selectOf,
  sortKeysOf,
  type QueryParts,
  type Select,
  type SortKey,
} from './query-parts.js';

export interface Sort {
  readonly keys: readonly SortKey[];
  /** True for ORDER BY. With SORT BY, rows are in order only within each partition. */
  readonly isTotal: boolean;
  /** The query that has the sort. */
  readonly query: QueryParts;
  /** The outer queries through which the sorted rows pass, innermost first. */
  readonly layers: readonly Layer[];
}

export interface Layer {
  readonly query: QueryParts;
  /** Undefined where the query only wraps another in brackets, or is `TABLE name`. */
  readonly select?: Select;
  /** The alias of the query's source. `filter` is the WHERE or LATERAL VIEW that follows the source. */
  readonly alias?: string;
  readonly filter: TokenTree;
  /** A column list renames the source's columns by position. */
  readonly renames: boolean;
}

/** A statement that gives rows, writes them, or defines a permanent view. */
export interface RowSource {
  readonly sql: string;
  readonly sort: Sort | undefined;
  /** Its index among the job's results, if it gives one. */
  readonly result?: number;
}

/** The sort behind each CTE and view. Each is traced where it is defined, so no name can lead back to itself. */
type Scope = ReadonlyMap<string, { readonly sort: Sort | undefined; readonly renames: boolean }>;

const ONE_PARTITION = /^(coalesce|repartition) \(1\)$/;

/** Returns the row sources by statement index. */
export function rowSourcesOf({ sql }: Job): Map<number, RowSource> {
  const sources = new Map<number, RowSource>();
  const views = new Map<string, { sort: Sort | undefined; renames: boolean }>();
  let results = 0;
  for (const [step, statement] of statementsOf(sql).entries()) {
    const action = actionOf(statement);
    const query = queryOf(statement, action);
    const sort = query && sortOf(query, views);
    if (action.kind === 'createView' || action.kind === 'createTemporary')
      views.set(action.target.name, { sort, renames: statement.words[action.target.end] === '(' });
    if (action.kind === 'dropOrAnalyze' && action.drops) views.delete(action.target.name);
    const givesResult = action.kind === 'query' || /^(DESC|DESCRIBE|SHOW)$/.test(statement.words[0] ?? '');
    const result = givesResult ? results++ : undefined;
    if (query && action.kind !== 'createTemporary') sources.set(step, { sql: sqlOf(query), sort, result });
  }
  return sources;
}

function queryOf(statement: Statement, action: Action): TokenTree | undefined {
  if (action.kind === 'query') return tokenTreeOf(statement);
  if (!('query' in action) || action.query === undefined) return undefined;
  const query = tokenTreeOf(statement, action.query);
  if (!('head' in action) || action.head === 0) return query;
  // The CTEs ahead of an INSERT belong to its query, which may have a WITH of its own.
  const ctes = sqlOf(tokenTreeOf(statement, 0, action.head));
  const [whole] = statementsOf(
    `${ctes} ${query[0]?.word === 'WITH' ? `SELECT * FROM (${sqlOf(query)})` : sqlOf(query)}`,
  );
  return whole && tokenTreeOf(whole);
}

function sortOf(tree: TokenTree, outer: Scope): Sort | undefined {
  const query = partsOf(tree);
  const select = selectOf(query.body);
  const hints = select ? partitionHintsOf(select) : [];
  const keys = sortKeysOf(query);
  if (keys.length > 0) {
    const isOnePartition =
      hasKeywordsAt(query.sortClauses, 0, 'SORT') &&
      hints.length > 0 &&
      hints.every((hint) => ONE_PARTITION.test(hint));
    return {
      keys,
      isTotal: hasKeywordsAt(query.sortClauses, 0, 'ORDER') || isOnePartition,
      query,
      layers: [],
    };
  }
  if (query.sortClauses.length > 0 || (select && !onlyPicks(select))) return undefined;

  const from =
    select?.rest.slice(1) ?? (hasKeywordsAt(query.body, 0, 'TABLE') ? query.body.slice(1) : query.body);
  const source = sourceOf(from, withCtes(query.ctes, outer));
  if (!source?.sort) return undefined;
  const { sort, ...rest } = source;
  // COALESCE(1) joins sorted partitions end to end, which keeps a total order. Any other repartitioning loses it.
  if (!hints.every((hint) => hint === 'coalesce (1)' && sort.isTotal)) return undefined;
  return { ...sort, layers: [...sort.layers, { query, select, ...rest }] };
}

/**
 * Whether a SELECT only picks rows and columns. A subquery is planned as a join and a window sorts, so both reorder.
 */
function onlyPicks({ opening, list, rest }: Select): boolean {
  const filter = rest.slice(indexOfKeywords(rest, 'WHERE'));
  const reorders = contains([...list, ...filter], (nodes, at) =>
    /^(SELECT|OVER)$/.test(nodes[at]?.word ?? ''),
  );
  const groups = indexOfKeywords(rest, 'GROUP BY', 'HAVING') < rest.length || aggregates(list);
  return !reorders && !groups && opening.every(({ word }) => word !== 'DISTINCT');
}

/** Undefined unless the rows come from one subquery, CTE or view. */
function sourceOf(
  from: TokenTree,
  scope: Scope,
): (Omit<Layer, 'query' | 'select'> & { sort: Sort | undefined }) | undefined {
  let end = 1;
  while (from[end]?.word === '.') end += 2;
  const filtered = indexOfKeywords(from, 'WHERE', 'LATERAL VIEW');
  const [alias, columns, ...others] = from.slice(hasKeywordsAt(from, end, 'AS') ? end + 1 : end, filtered);
  if (
    others.length > 0 ||
    (alias && nameOf(alias) === undefined) ||
    (columns && !columns.inside) ||
    alias?.word === 'JOIN'
  )
    return undefined;
  if (/^(PIVOT|UNION|INTERSECT|EXCEPT|MINUS)$/.test(alias?.word ?? '')) return undefined;

  const subquery = from[0]?.inside;
  const name = from.slice(0, end).map(({ token }) => token.text.toLowerCase());
  const found = subquery
    ? { sort: sortOf(subquery, scope), renames: false }
    : scope.get(name.join('').replace(/^default\./, ''));
  return (
    found && {
      sort: found.sort,
      renames: found.renames || columns !== undefined,
      alias: nameOf(alias) ?? (subquery ? undefined : name.at(-1)),
      filter: from.slice(filtered),
    }
  );
}

function withCtes(ctes: TokenTree, outer: Scope): Scope {
  if (ctes.length === 0) return outer;
  const scope = new Map(outer);
  for (const cte of itemsOf(ctes.slice(hasKeywordsAt(ctes, 1, 'RECURSIVE') ? 2 : 1))) {
    const sort = sortOf(cte.at(-1)?.inside ?? [], scope);
    scope.set(nameOf(cte[0]) ?? '', { sort, renames: cte.length > 2 && cte[1]?.inside !== undefined });
  }
  return scope;
}
