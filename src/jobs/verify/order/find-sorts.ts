/**
 * Finds the sort, if any, that decides the order of each result and write. It may lie in a subquery, a CTE or a
 * view, as long as the SELECTs above it only pick columns and rows, which keeps the order on both engines.
 */
import type { Job } from '../../engine.js';
import { statementsOf, type Statement } from '../../statements.js';
import { effectOf, type Effect } from '../sql/actions.js';
import { contains, itemsOf, nameOf, phraseOf, placeOf, says, sqlOf, type Phrase } from '../sql/token-tree.js';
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
  /** Otherwise, as with SORT BY, rows are in order only within each partition. */
  readonly isTotal: boolean;
  /** The query that has the sort. */
  readonly query: QueryParts;
  /** The queries through which its rows pass, innermost first. */
  readonly layers: readonly Layer[];
}

export interface Layer {
  readonly query: QueryParts;
  /** Undefined where the query only wraps another in brackets, or is `TABLE name`. */
  readonly select?: Select;
  /** The name by which it knows its source, and what follows that. */
  readonly alias?: string;
  readonly filter: Phrase;
  /** Its source's columns get new names, by position. */
  readonly renames: boolean;
}

/** A statement that gives rows, writes them, or makes a view of them that lasts. */
export interface RowSource {
  readonly sql: string;
  readonly sort: Sort | undefined;
  /** Its index among the job's results, if it gives one. */
  readonly result?: number;
}

/** What the names of CTEs and views stand for. Each was traced where it was defined, so none leads back to itself. */
type Scope = ReadonlyMap<string, { readonly sort: Sort | undefined; readonly renames: boolean }>;

const ONE_PARTITION = /^(coalesce|repartition) \(1\)$/;

/** By the index of each statement. */
export function rowSourcesOf({ sql }: Job): Map<number, RowSource> {
  const sources = new Map<number, RowSource>();
  const views = new Map<string, { sort: Sort | undefined; renames: boolean }>();
  let results = 0;
  for (const [step, statement] of statementsOf(sql).entries()) {
    const effect = effectOf(statement);
    const query = queryOf(statement, effect);
    const sort = query && sortOf(query, views);
    if (effect.kind === 'createView' || effect.kind === 'createTemporary')
      views.set(effect.target.name, { sort, renames: statement.words[effect.target.end] === '(' });
    if (effect.kind === 'upkeep' && effect.drops) views.delete(effect.target.name);
    const givesResult = effect.kind === 'query' || /^(DESC|DESCRIBE|SHOW)$/.test(statement.words[0] ?? '');
    const result = givesResult ? results++ : undefined;
    if (query && effect.kind !== 'createTemporary') sources.set(step, { sql: sqlOf(query), sort, result });
  }
  return sources;
}

function queryOf(statement: Statement, effect: Effect): Phrase | undefined {
  if (effect.kind === 'query') return phraseOf(statement);
  if (!('query' in effect) || effect.query === undefined) return undefined;
  const query = phraseOf(statement, effect.query);
  if (!('head' in effect) || effect.head === 0) return query;
  // The CTEs ahead of an INSERT belong to its query, which may have a WITH of its own.
  const ctes = sqlOf(phraseOf(statement, 0, effect.head));
  const [whole] = statementsOf(
    `${ctes} ${query[0]?.word === 'WITH' ? `SELECT * FROM (${sqlOf(query)})` : sqlOf(query)}`,
  );
  return whole && phraseOf(whole);
}

function sortOf(phrase: Phrase, outer: Scope): Sort | undefined {
  const query = partsOf(phrase);
  const select = selectOf(query.body);
  const hints = select ? partitionHintsOf(select) : [];
  const keys = sortKeysOf(query);
  if (keys.length > 0) {
    const isOnePartition =
      says(query.arrangement, 0, 'SORT') &&
      hints.length > 0 &&
      hints.every((hint) => ONE_PARTITION.test(hint));
    return { keys, isTotal: says(query.arrangement, 0, 'ORDER') || isOnePartition, query, layers: [] };
  }
  if (query.arrangement.length > 0 || (select && !onlyPicks(select))) return undefined;

  const from = select?.rest.slice(1) ?? (says(query.body, 0, 'TABLE') ? query.body.slice(1) : query.body);
  const source = sourceOf(from, withCtes(query.ctes, outer));
  if (!source?.sort) return undefined;
  const { sort, ...rest } = source;
  // Partitions that are in order, and are joined end to end, stay so.
  if (!hints.every((hint) => hint === 'coalesce (1)' && sort.isTotal)) return undefined;
  return { ...sort, layers: [...sort.layers, { query, select, ...rest }] };
}

/** A subquery is planned as a join, and a window sorts. */
function onlyPicks({ opening, list, rest }: Select): boolean {
  const filter = rest.slice(placeOf(rest, 'WHERE'));
  const reorders = contains([...list, ...filter], (terms, at) =>
    /^(SELECT|OVER)$/.test(terms[at]?.word ?? ''),
  );
  const groups = placeOf(rest, 'GROUP BY', 'HAVING') < rest.length || aggregates(list);
  return !reorders && !groups && opening.every(({ word }) => word !== 'DISTINCT');
}

/** Undefined unless the rows come from one subquery, CTE or view. */
function sourceOf(
  from: Phrase,
  scope: Scope,
): (Omit<Layer, 'query' | 'select'> & { sort: Sort | undefined }) | undefined {
  let end = 1;
  while (from[end]?.word === '.') end += 2;
  const filtered = placeOf(from, 'WHERE', 'LATERAL VIEW');
  const [alias, columns, ...others] = from.slice(says(from, end, 'AS') ? end + 1 : end, filtered);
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

function withCtes(ctes: Phrase, outer: Scope): Scope {
  if (ctes.length === 0) return outer;
  const scope = new Map(outer);
  for (const cte of itemsOf(ctes.slice(says(ctes, 1, 'RECURSIVE') ? 2 : 1))) {
    const sort = sortOf(cte.at(-1)?.inside ?? [], scope);
    scope.set(nameOf(cte[0]) ?? '', { sort, renames: cte.length > 2 && cte[1]?.inside !== undefined });
  }
  return scope;
}
