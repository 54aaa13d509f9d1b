/** The list of a run's queries, from which every view picks those that it shows. */
import { IS_OPEN } from '../../history/runs/findings.js';
import { scopeOfPlainJob, type StoredRun } from '../../history/scope.js';
import type { QueryBar } from '../schemas/run-page.js';

export interface ListedQuery extends QueryBar {
  readonly scope: number;
  readonly startedAt: number;
  /** It ran no Spark job, did not fail and has no finding, like a SET. Views leave it out unless it is asked for. */
  readonly isTrivial: boolean;
}

/** SQL executions and Spark jobs outside SQL, in order of start. Where a time is missing, the nearest known one is used. */
export function listQueries({ store, run }: StoredRun): ListedQuery[] {
  type Row = Omit<ListedQuery, 'id' | 'hasFindings' | 'isTrivial'> &
    Record<'hasJobs' | 'hasFindings', number>;
  const rows = store.many<Row>(
    `WITH scopes AS (
       SELECT run, query_id AS scope, substr(description, 1, 200) AS label, started_at, ended_at, status
       FROM sw_queries WHERE run = ?
       UNION ALL SELECT run, scope, NULL, started_at, ended_at, status
       FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = ? AND scope < 0),
     timed AS (
       SELECT *, coalesce(started_at,
           (SELECT min(started_at) FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = s.run AND scope = s.scope),
           ended_at, (SELECT started_at FROM sw_runs WHERE run = s.run), 0) AS start
       FROM scopes s)
     SELECT scope, status, start AS startedAt,
       max(0, start - coalesce((SELECT started_at FROM sw_runs WHERE run = t.run), min(start) OVER ())) AS startMs,
       max(0, coalesce(ended_at, (SELECT max(coalesce(ended_at, started_at))
         FROM sw_stages INDEXED BY sw_stages_by_scope WHERE run = t.run AND scope = t.scope), start) - start) AS ms,
       coalesce(label, (SELECT substr(name, 1, 200) FROM sw_stages INDEXED BY sw_stages_by_scope
         WHERE run = t.run AND scope = t.scope), '') AS label,
       EXISTS (SELECT 1 FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = t.run AND scope = t.scope) AS hasJobs,
       EXISTS (SELECT 1 FROM sw_findings WHERE run = t.run AND scope = t.scope AND ${IS_OPEN}) AS hasFindings
     FROM timed t`,
    run,
    run,
  );
  return rows
    .sort((a, b) => a.startedAt - b.startedAt || Math.abs(a.scope) - Math.abs(b.scope))
    .map((row) => ({
      ...row,
      id: row.scope >= 0 ? String(row.scope) : `job-${scopeOfPlainJob(row.scope)}`,
      hasFindings: row.hasFindings === 1,
      isTrivial: !row.hasJobs && !row.hasFindings && row.status !== 'failed',
    }));
}
