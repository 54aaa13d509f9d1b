/** A set of settings, formatted for each place where they can be set. */
import { isSessionSetting } from './conf.js';
import type { Properties } from './settings.js';

export interface SettingForms {
  /** Null where Spark reads one of them only at start-up. */
  readonly sql: string | null;
  readonly sparkSubmit: string;
  readonly sparkDefaults: string;
  /** The JSON of an EMR cluster's configurations. */
  readonly emr: string;
}

/** The values are numbers, sizes and booleans, so none needs quoting. */
export function formsOf(settings: Properties): SettingForms | null {
  const entries = Object.entries(settings);
  if (entries.length === 0) return null;
  const each = (spell: (key: string, value: string) => string, separator = '\n'): string =>
    entries.map(([key, value]) => spell(key, value)).join(separator);
  return {
    sql: Object.keys(settings).every(isSessionSetting) ? each((key, value) => `SET ${key}=${value};`) : null,
    sparkSubmit: `spark-submit${each((key, value) => ` \\\n  --conf ${key}=${value}`, '')}`,
    sparkDefaults: each((key, value) => `${key} ${value}`),
    emr: JSON.stringify([{ Classification: 'spark-defaults', Properties: settings }]),
  };
}
