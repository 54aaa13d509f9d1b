/** Each query's identity is stored when the query is judged, so that pairing the queries of two runs reads no plan. */
import { identityOf, type DescribedQuery, type QueryIdentity } from '../../model/identity/same-query.js';
import { overridesOf } from '../runs/settings.js';
import type { StoredRun } from '../scope.js';
import { readFacts } from './query.js';

export function storeIdentity(
  { store, run }: StoredRun,
  scope: number,
  { signature, tables }: QueryIdentity,
): void {
  const sql = 'UPDATE sw_scopes SET signature = ?, tables = ? WHERE run = ? AND scope = ?';
  store.run(sql, signature, tables, run, scope);
}

/** Derives the identity from the plan if the query is waiting to be judged, or was judged before identities were stored. */
export function describeQuery(stored: StoredRun, scope: number): DescribedQuery {
  const { store, run } = stored;
  const description = store.get<{ text: string }>(
    `SELECT coalesce(
       (SELECT description FROM sw_queries WHERE run = ? AND query_id = ?),
       (SELECT name FROM sw_stages INDEXED BY sw_stages_by_scope WHERE run = ? AND scope = ? ORDER BY stage_id DESC),
       '') AS text`,
    ...[run, scope, run, scope],
  );
  const identity = store.get<QueryIdentity>(
    'SELECT signature, tables FROM sw_scopes WHERE run = ? AND scope = ? AND tables IS NOT NULL AND NOT stale',
    run,
    scope,
  );
  return { ...(identity ?? identityOf(readFacts(stored, scope))), description: description?.text ?? '' };
}

export interface ComparableQuery extends DescribedQuery {
  /** What it set over the application's settings, as JSON. */
  readonly overrides: string | null;
}

/** Like `describeQuery`, for a caller that needs most of a run's queries. They are read in one pass. */
export function queryDescriber(stored: StoredRun): (scope: number) => ComparableQuery {
  const rows = stored.store.many<ComparableQuery & { scope: number }>(
    `SELECT scope, signature, tables, description, settings AS overrides
     FROM sw_scopes s CROSS JOIN sw_queries q ON q.run = s.run AND query_id = scope
     WHERE s.run = ? AND tables NOT NULL AND NOT stale AND description NOT NULL`,
    stored.run,
  );
  const judged = new Map(rows.map((row) => [row.scope, row]));
  return (scope) =>
    judged.get(scope) ?? {
      ...describeQuery(stored, scope),
      overrides: JSON.stringify(overridesOf(stored, scope)),
    };
}
