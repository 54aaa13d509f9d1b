/** A scope is what the rules judge as one: a SQL execution, or a job outside SQL. */
import type { Properties } from '../spark/settings/settings.js';
import type { Store } from './store.js';

/** A run in the history: the open database, and the number that its rows carry in the `run` column. */
export interface StoredRun {
  readonly store: Store;
  readonly run: number;
}

export const scopeOfPlainJob = (jobId: number): number => -1 - jobId;
export const queryOfScope = (scope: number): number | null => (scope >= 0 ? scope : null);

export function queryOfProperties(properties: Properties | null | undefined): number | undefined {
  const id = properties?.['spark.sql.execution.id'];
  return id !== undefined && /^\d{1,15}$/.test(id) ? Number(id) : undefined;
}

export function markStale({ store, run }: StoredRun, scope: number): void {
  store.run(
    'INSERT INTO sw_scopes (run, scope) VALUES (?, ?) ON CONFLICT DO UPDATE SET stale = 1',
    run,
    scope,
  );
}

export function staleScopes({ store, run }: StoredRun): number[] {
  return store
    .all<{ scope: number }>(
      'SELECT scope FROM sw_scopes INDEXED BY sw_stale_scopes WHERE run = ? AND stale ORDER BY scope',
      run,
    )
    .map((row) => row.scope);
}

export function allScopes({ store, run }: StoredRun): number[] {
  return store
    .all<{ scope: number }>('SELECT scope FROM sw_scopes WHERE run = ? ORDER BY scope', run)
    .map((row) => row.scope);
}
