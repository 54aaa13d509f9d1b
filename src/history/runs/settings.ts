import { Settings, type Properties } from '../../spark/settings/settings.js';
import { LATEST_SPARK, parseSparkVersion } from '../../spark/settings/version.js';
import type { StoredRun } from '../scope.js';

/** The application's settings, without the overrides of any query. */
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
