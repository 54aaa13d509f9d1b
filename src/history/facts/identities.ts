/** Each query's identity is stored when the query is judged, so that pairing the queries of two runs reads no plan. */
import { identityOf, type DescribedQuery, type QueryIdentity } from '../../model/identity/same-query.js';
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

/**
 * Like `describeQuery`, for a caller that has listed all of a run's queries. The rows of queries hold plans, so a
 * description is read from there only if it is longer than the label that the index `sw_query_listing` has.
 */
export function queryDescriber(stored: StoredRun): (scope: number, label: string) => DescribedQuery {
  const { store, run } = stored;
  // A run of many queries repeats a few, so each identity is read once.
  const judged = store.many<QueryIdentity & { scopes: string }>(
    `SELECT signature, tables, json_group_array(scope) AS scopes FROM sw_scopes
     WHERE run = ? AND tables IS NOT NULL AND NOT stale GROUP BY signature, tables`,
    run,
  );
  const identities = new Map<number, QueryIdentity>();
  for (const identity of judged)
    for (const scope of JSON.parse(identity.scopes) as number[]) identities.set(scope, identity);
  const descriptions = store.pairs<number, string | null>(
    `SELECT query_id, description FROM sw_queries INDEXED BY sw_query_listing
     WHERE run = @run AND length(substr(description, 1, 200)) = 200
     UNION ALL SELECT scope, name FROM (
       SELECT scope, name, max(stage_id) FROM sw_stages INDEXED BY sw_stages_by_scope
       WHERE run = @run AND scope < 0 GROUP BY scope)`,
    { run },
  );
  return (scope, label) => {
    const { signature, tables } = identities.get(scope) ?? identityOf(readFacts(stored, scope));
    return { signature, tables, description: descriptions.get(scope) ?? label };
  };
}
