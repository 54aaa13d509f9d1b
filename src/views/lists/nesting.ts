/** A command, such as a MERGE or a stream's batch, runs further queries. Spark says which since 3.4. */
import { nameOfScope, type StoredRun } from '../../history/scope.js';

/** The id of the outermost query that this one ran inside. */
export function readOuterQuery({ store, run }: StoredRun, scope: number): string | null {
  const sql =
    'SELECT root_query_id FROM sw_queries WHERE run = ? AND query_id = ? AND root_query_id != query_id';
  const [outer] = store.column<number>(sql, run, scope);
  return outer === undefined ? null : nameOfScope(outer);
}

/** The index has the times, which spare a look at the rows of all later queries. */
export function readInnerScopes({ store, run }: StoredRun, scope: number): number[] {
  return store.column(
    `SELECT n.query_id FROM sw_queries q CROSS JOIN sw_queries n INDEXED BY sw_query_listing
     WHERE q.run = ? AND q.query_id = ? AND n.run = q.run AND n.query_id > q.query_id
       AND (n.started_at > q.ended_at) IS NOT true AND n.root_query_id = q.query_id`,
    ...[run, scope],
  );
}
