/**
 * The queries of a run that are worth comparing: those of `listQueries` that are not trivial, in its order. Two runs must
 * be listed in the time that other pages have for one, so this reads only what pairing needs, as one JSON text.
 */
import { queryDescriber } from '../../history/facts/identities.js';
import { IS_OPEN } from '../../history/runs/findings.js';
import { nameOfScope, type StoredRun } from '../../history/scope.js';
import type { DescribedQuery } from '../../model/identity/same-query.js';
import { findQuery, type ListedQuery } from '../runs/queries.js';

export type RunQuery = DescribedQuery & Pick<ListedQuery, 'scope' | 'startedAt' | 'ms'>;

type Row = [scope: number, startedAt: number | null, ms: number | null, label: string | null];

const ROWS = `SELECT json_group_array(json_array(scope, started_at, max(0, ended_at - started_at), label)) FROM (
  SELECT query_id AS scope, started_at, ended_at, substr(description, 1, 200) AS label
  FROM sw_queries INDEXED BY sw_query_listing WHERE run = @run AND (
    EXISTS (SELECT 1 FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = @run AND scope = query_id)
    OR status = 'failed' OR EXISTS (SELECT 1 FROM sw_findings WHERE run = @run AND scope = query_id AND ${IS_OPEN}))
  UNION ALL SELECT scope, started_at, ended_at, '' FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = @run AND scope < 0)`;

export function readRunQueries(stored: StoredRun): RunQuery[] {
  const [rows = '[]'] = stored.store.column<string>(ROWS, { run: stored.run });
  const describe = queryDescriber(stored);
  return (JSON.parse(rows) as Row[])
    .map(([scope, start, length, text]) => {
      // Few queries lack their start or their end.
      const { startedAt, ms, label } =
        start === null || length === null || text === null
          ? findQuery(stored, nameOfScope(scope))
          : { startedAt: start, ms: length, label: text };
      const { signature, tables, description } = describe(scope, label);
      return { scope, startedAt, ms, signature, tables, description };
    })
    .sort((a, b) => a.startedAt - b.startedAt || Math.abs(a.scope) - Math.abs(b.scope));
}
