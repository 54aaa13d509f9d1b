/** The list of a run's queries, from which every view picks those that it shows. */
import { UserError } from '../../base/user-error.js';
import { openFindingsAbout, SUBJECT } from '../../history/runs/findings.js';
import { nameOfScope, plainJobOfScope, scopeOfName, type StoredRun } from '../../history/scope.js';
import type { Span } from '../schemas/common.js';
import type { QueryBar } from '../schemas/pages/run-lists.js';

export interface ListedQuery extends QueryBar {
  readonly scope: number;
  readonly startedAt: number;
  /** It ran no Spark job, did not fail and has no finding, like a SET. Views leave it out unless it is asked for. */
  readonly isTrivial: boolean;
}

/** SQL executions and Spark jobs outside SQL, in order of start. Where a time is missing, the nearest known one is used. */
export function listQueries(stored: StoredRun): ListedQuery[] {
  const { store, run } = stored;
  const scopesIn = (sql: string): Set<number> => new Set(store.column<number>(sql, run));
  const withJobs = scopesIn(
    'SELECT scope FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = ? GROUP BY scope',
  );
  const withFindings = scopesIn(
    `SELECT ${SUBJECT} FROM sw_findings f INDEXED BY sw_worst_findings WHERE run = ? AND status = 'open'`,
  );
  const origin = originOfRun(stored);
  const rows = rowsOf(stored, -Infinity, Infinity);
  const recorded = new Set(rows.map(({ scope }) => scope));
  for (const scope of withJobs) if (!recorded.has(scope)) rows.push(...rowsOf(stored, scope, scope));
  return rows
    .sort((a, b) => a.startedAt - b.startedAt || Math.abs(a.scope) - Math.abs(b.scope))
    .map((row) => listed(row, origin, withJobs.has(row.scope), withFindings.has(row.scope)));
}

/** @param id An execution id, or such as `job-3` for a Spark job. A job in SQL stands for its query. */
export function findQuery(stored: StoredRun, id: string): ListedQuery {
  const { store, run } = stored;
  const scope = scopeOf(stored, id);
  const [row] = scope === undefined ? [] : rowsOf(stored, scope, scope);
  if (!row) throw new UserError(`The run has no query ${id}.`);
  const job = store.get(
    'SELECT 1 FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = ? AND scope = ?',
    run,
    scope,
  );
  return listed(row, originOfRun(stored), job !== undefined, openFindingsAbout(stored, row.scope).length > 0);
}

function scopeOf({ store, run }: StoredRun, id: string): number | undefined {
  const scope = scopeOfName(id);
  const job = scope === undefined ? null : plainJobOfScope(scope);
  return job === null
    ? scope
    : store.column<number>('SELECT scope FROM sw_jobs WHERE run = ? AND job_id = ?', run, job)[0];
}

/** The time from which the starts of a run's parts are counted. */
export function originOfRun({ store, run }: StoredRun): number {
  const [origin] = store.column<number>(
    `SELECT coalesce(started_at, (SELECT min(coalesce(started_at, ended_at)) FROM (
       SELECT started_at, ended_at FROM sw_queries WHERE run = @run
       UNION ALL SELECT started_at, ended_at FROM sw_jobs WHERE run = @run)), 0)
     FROM sw_runs WHERE run = @run`,
    { run },
  );
  return origin ?? 0;
}

type Row = Pick<ListedQuery, 'scope' | 'status' | 'startedAt' | 'label'> & Pick<Span, 'ms'>;

/** A log that begins and ends inside a query names it only in its jobs. Such a query is found only by its own scope. */
function rowsOf({ store, run }: StoredRun, first: number, last: number): Row[] {
  const ofScope = (table: string): string =>
    `${table} INDEXED BY ${table}_by_scope WHERE run = @run AND scope = s.scope`;
  return store.many(
    `WITH scopes AS (
       SELECT query_id AS scope, substr(description, 1, 200) AS label, started_at, ended_at, status
       FROM sw_queries INDEXED BY sw_query_listing WHERE run = @run AND query_id BETWEEN @first AND @last
       UNION ALL SELECT scope, NULL, started_at, ended_at, status
       FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = @run AND scope BETWEEN @first AND min(@last, -1)
       UNION ALL SELECT DISTINCT scope, NULL, NULL, NULL, 'unfinished'
       FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = @run AND scope = @first AND scope = max(@last, 0)
         AND NOT EXISTS (SELECT 1 FROM sw_queries WHERE run = @run AND query_id = @first)),
     timed AS (
       SELECT *, coalesce(started_at, (SELECT min(started_at) FROM ${ofScope('sw_jobs')}),
         ended_at, (SELECT started_at FROM sw_runs WHERE run = @run), 0) AS start
       FROM scopes s)
     SELECT scope, status, start AS startedAt,
       max(0, coalesce(ended_at, (SELECT max(coalesce(ended_at, started_at)) FROM ${ofScope('sw_stages')}), start) - start) AS ms,
       coalesce(label, (SELECT substr(name, 1, 200) FROM ${ofScope('sw_stages')}), '') AS label
     FROM timed s`,
    { run, first, last },
  );
}

function listed(
  { scope, status, startedAt, ms, label }: Row,
  origin: number,
  hasJobs: boolean,
  hasFindings: boolean,
): ListedQuery {
  const isTrivial = !hasJobs && !hasFindings && status !== 'failed';
  const startMs = Math.max(0, startedAt - origin);
  return { id: nameOfScope(scope), scope, status, startedAt, startMs, ms, label, hasFindings, isTrivial };
}

export function barOf({ id, label, status, hasFindings, startMs, ms }: ListedQuery): QueryBar {
  return { id, label, status, hasFindings, startMs, ms };
}
