/** What `history RUN` and `diff` need of a run beyond its summary and the facts of its queries. */
import type { RunAlert } from '../../model/comparison.js';
import { Settings, type Properties } from '../../spark/settings/settings.js';
import { LATEST_SPARK, parseSparkVersion } from '../../spark/settings/version.js';
import type { StoredRun } from '../scope.js';

/** The application's own, which a query's can override. */
export function settingsOfRun({ store, run }: StoredRun): Settings {
  const row = store.get<{ version: string | null; settings: string }>(
    'SELECT spark_version AS version, settings FROM sw_runs WHERE run = ?',
    run,
  );
  return new Settings(
    parseSparkVersion(row?.version ?? '') ?? LATEST_SPARK,
    JSON.parse(row?.settings ?? '{}') as Properties,
  );
}

export interface ScopeSpan {
  readonly scope: number;
  /** Null until it ends. */
  readonly ms: number | null;
}

/** In the order of their start. One that neither ran a stage nor failed, such as a SET, is left out. */
export function workingScopes({ store, run }: StoredRun): ScopeSpan[] {
  return store.all<ScopeSpan>(
    `SELECT scope, ended_at - started_at AS ms
     FROM (SELECT run, query_id AS scope, started_at, ended_at, error FROM sw_queries WHERE run = ?
           UNION ALL SELECT run, scope, started_at, ended_at, error FROM sw_jobs WHERE run = ? AND scope < 0) w
     WHERE error IS NOT NULL
       OR EXISTS (SELECT 1 FROM sw_stages INDEXED BY sw_stages_by_scope WHERE run = w.run AND scope = w.scope)
     ORDER BY started_at, abs(scope)`,
    run,
    run,
  );
}

export function alertsOfRun({ store, run }: StoredRun): RunAlert[] {
  return store.all<RunAlert>(
    'SELECT channel, kind, status, reason FROM sw_alerts WHERE run = ? ORDER BY alert',
    run,
  );
}
