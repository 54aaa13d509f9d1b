/**
 * A scope is the number under which the history stores a verdict. It is the id of a SQL execution, -1 minus the id
 * of a job outside SQL, or `APPLICATION_SCOPE`.
 */
import { nameOfPlainJob } from '../model/account/core-timeline.js';
import type { Properties } from '../spark/settings/settings.js';
import type { Store } from './store.js';

/** A run in the history: the open database, and the number that its rows carry in the `run` column. */
export interface StoredRun {
  readonly store: Store;
  readonly run: number;
}

export const APPLICATION_SCOPE = Number.MIN_SAFE_INTEGER;

export const scopeOfPlainJob = (jobId: number): number => -1 - jobId;
export const plainJobOfScope = (scope: number): number | null => (scope < 0 ? -1 - scope : null);
export const queryOfScope = (scope: number): number | null => (scope >= 0 ? scope : null);

/** What users call a scope: a query's id, or such as `job-3`. */
export const nameOfScope = (scope: number): string =>
  scope >= 0 ? String(scope) : nameOfPlainJob(-1 - scope);

/** Undefined for a text that is no such name. */
export function scopeOfName(name: string): number | undefined {
  const [, job, digits] = /^(job-)?(0|[1-9]\d{0,14})$/.exec(name) ?? [];
  if (digits === undefined) return undefined;
  return job ? scopeOfPlainJob(Number(digits)) : Number(digits);
}

export function queryOfProperties(properties: Properties | null | undefined): number | undefined {
  return idOfProperty(properties?.['spark.sql.execution.id']);
}

export function idOfProperty(value: string | undefined): number | undefined {
  return value !== undefined && /^\d{1,15}$/.test(value) ? Number(value) : undefined;
}

export function markStale({ store, run }: StoredRun, scope: number): void {
  store.run(
    'INSERT INTO sw_scopes (run, scope) VALUES (?, ?) ON CONFLICT DO UPDATE SET stale = 1',
    run,
    scope,
  );
}

/** A stage of a few long tasks sends no events, so only the run's other events show how long it has been running. */
export function markRunningScopesStale({ store, run }: StoredRun): void {
  store.run(
    `UPDATE sw_scopes SET stale = 1 WHERE run = ? AND scope IN (
       SELECT scope FROM sw_stages INDEXED BY sw_running_stages WHERE run = ? AND ended_at IS NULL)`,
    run,
    run,
  );
}

export function isStale({ store, run }: StoredRun, scope: number): boolean {
  return store.get('SELECT 1 FROM sw_scopes WHERE run = ? AND scope = ? AND stale', run, scope) !== undefined;
}

/** The scopes, other than the application, that have new events since they were judged. */
export function staleQueryScopes({ store, run }: StoredRun): number[] {
  return store
    .all<{ scope: number }>(
      'SELECT scope FROM sw_scopes INDEXED BY sw_stale_scopes WHERE run = ? AND stale AND scope != ? ORDER BY scope',
      run,
      APPLICATION_SCOPE,
    )
    .map((row) => row.scope);
}

/** Every scope other than the application. */
export function queryScopes({ store, run }: StoredRun): number[] {
  return store
    .all<{ scope: number }>(
      'SELECT scope FROM sw_scopes WHERE run = ? AND scope != ? ORDER BY scope',
      run,
      APPLICATION_SCOPE,
    )
    .map((row) => row.scope);
}

export function hasSucceeded({ store, run }: StoredRun, scope: number): boolean {
  const [table, id] = scope >= 0 ? ['sw_queries', 'query_id'] : ['sw_jobs', 'job_id'];
  const sql = `SELECT 1 FROM ${table} WHERE run = ? AND ${id} = ? AND status = 'succeeded'`;
  return store.get(sql, run, queryOfScope(scope) ?? plainJobOfScope(scope)) !== undefined;
}
