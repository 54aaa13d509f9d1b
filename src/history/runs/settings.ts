import { Settings, type Properties } from '../../spark/settings/settings.js';
import { LATEST_SPARK, parseSparkVersion } from '../../spark/settings/version.js';
import type { StoredRun } from '../scope.js';

interface Row {
  version: string | null;
  settings: string;
  driverPoolBytes: number | null;
  executorCores: number | null;
}

/** The application's settings, without the overrides of any query. */
export function settingsOfRun({ store, run }: StoredRun): Settings {
  const row = store.get<Row>(
    `SELECT spark_version AS version, settings, driver_pool_bytes AS driverPoolBytes,
       executor_cores AS executorCores FROM sw_runs WHERE run = ?`,
    run,
  );
  return new Settings(
    parseSparkVersion(row?.version ?? '') ?? LATEST_SPARK,
    JSON.parse(row?.settings ?? '{}') as Properties,
    { driverPoolBytes: row?.driverPoolBytes ?? undefined, executorCores: row?.executorCores ?? undefined },
  );
}

/** What a query set over the application's settings. Any other scope has nothing. */
export function overridesOf({ store, run }: StoredRun, scope: number): Properties {
  const sql = 'SELECT settings FROM sw_queries WHERE run = ? AND query_id = ?';
  return JSON.parse(store.get<{ settings: string | null }>(sql, run, scope)?.settings ?? '{}') as Properties;
}

/** Gives scopes the same key only if they have the same overrides. Most have those of `usual`, which are not read again. */
export function overrideKeys({ store, run }: StoredRun, usual: number): (scope: number) => string {
  const others = store.pairs<number, string>(
    `SELECT query_id, coalesce(settings, '{}') FROM sw_queries WHERE run = @run
       AND settings IS NOT (SELECT settings FROM sw_queries WHERE run = @run AND query_id = @usual)`,
    { run, usual },
  );
  return (scope) => (scope < 0 ? '{}' : (others.get(scope) ?? 'usual'));
}
