/** A run's queries, sorted and searched. */
import { amountsByQuery, callSitesByQuery, readQueryCost } from '../../history/ledger/costs.js';
import { SUBJECT } from '../../history/runs/findings.js';
import type { StoredRun } from '../../history/scope.js';
import { readRunContext } from '../runs/context.js';
import { barOf, findQuery, listQueries, type ListedQuery } from '../runs/queries.js';
import type { QueryFilter, QueryLine, QueryList } from '../schemas/pages/run-lists.js';
import { idIn, matcherOf, pageOf, ranked, ROWS_PER_PAGE } from './listing.js';
import { readInnerScopes } from './nesting.js';

export function readQueryList(stored: StoredRun, filter: QueryFilter, size = ROWS_PER_PAGE): QueryList {
  const { search, finding, inside, status, sort, page } = filter;
  let queries = listQueries(stored).filter((query) => status === undefined || query.status === status);
  if (finding !== undefined) queries = havingProblem(stored, queries, finding);
  if (inside !== undefined) queries = ranInside(stored, queries, inside);
  if (search !== '') queries = matching(stored, queries, search);
  return {
    ...filter,
    run: readRunContext(stored),
    queries: pageOf(sortQueries(stored, queries, sort), { page, size }, (query) =>
      readQueryLine(stored, query),
    ),
  };
}

export const readQueryLine = (stored: StoredRun, query: ListedQuery): QueryLine => ({
  ...barOf(query),
  ...readQueryCost(stored, query.scope),
});

/** @param queries In order of start. In a run without a ledger, the longest stand for the costliest. */
export function sortQueries(
  stored: StoredRun,
  queries: readonly ListedQuery[],
  sort: QueryFilter['sort'],
): readonly ListedQuery[] {
  if (sort === 'start') return queries;
  const amounts = sort === 'duration' ? undefined : amountsByQuery(stored, sort);
  return ranked(queries, ({ scope, ms }) => (amounts?.size ? amounts.get(scope) : ms));
}

function havingProblem(
  { store, run }: StoredRun,
  queries: readonly ListedQuery[],
  fingerprint: string,
): ListedQuery[] {
  const sql = `SELECT ${SUBJECT} FROM sw_findings f INDEXED BY sw_worst_findings WHERE run = ? AND fingerprint = ? AND status = 'open'`;
  const scopes = new Set(store.column<number>(sql, run, fingerprint));
  return queries.filter(({ scope }) => scopes.has(scope));
}

function ranInside(stored: StoredRun, queries: readonly ListedQuery[], outer: string): ListedQuery[] {
  const scopes = new Set(readInnerScopes(stored, findQuery(stored, outer).scope));
  return queries.filter(({ scope }) => scopes.has(scope));
}

/** By its id, its whole description, its call site, or a table that it reads. */
function matching(stored: StoredRun, queries: readonly ListedQuery[], search: string): ListedQuery[] {
  const [matches, wantedId] = [matcherOf(search), idIn(search, 'query')];
  const texts = [
    'SELECT scope, tables FROM sw_scopes WHERE run = ?',
    // The label is the description's start, so only longer ones have to be read.
    'SELECT query_id, description FROM sw_queries INDEXED BY sw_query_listing WHERE run = ? AND length(substr(description, 1, 200)) = 200',
  ].map((sql) => stored.store.pairs<number, string | null>(sql, stored.run));
  texts.push(callSitesByQuery(stored));
  return queries.filter(
    ({ id, scope, label }) =>
      id === wantedId || matches(label) || texts.some((text) => matches(text.get(scope))),
  );
}
