/** The retention policy is stored in the history, so that a command that is run without the config file follows it. */
import { GIB } from '../../base/byte-size.js';
import type { Store } from '../store.js';

const KEYS = ['taskDays', 'runDays', 'maxSize'] as const;
type Key = (typeof KEYS)[number];

/** `maxSize` is in bytes. Infinity is no limit. */
export type Retention = Readonly<Record<Key, number>>;

/** What a config file says. A key that the file leaves out keeps its stored value. */
export type RetentionChoices = Readonly<Partial<Record<Key, number | 'unlimited' | 'default'>>>;

export interface Policy {
  readonly retention: Retention;
  /** In an upgraded history, the keys that no config file has set yet. Nothing is deleted because of them. */
  readonly unknown: readonly Key[];
}

const DEFAULTS: Retention = {
  taskDays: 14,
  // A year and a month, so that a yearly job still finds its last run.
  runDays: 400,
  maxSize: 10 * GIB,
};

export async function storeChoices(store: Store, choices: RetentionChoices): Promise<void> {
  if (KEYS.every((key) => choices[key] === undefined)) return;
  await store.commit(() => {
    for (const key of KEYS) {
      const value = choices[key];
      if (value === 'default') store.run('DELETE FROM sw_retention WHERE key = ?', key);
      else if (value !== undefined)
        store.run('INSERT OR REPLACE INTO sw_retention VALUES (?, ?)', key, value);
    }
  });
}

export function policyOf(store: Store): Policy {
  const rows = store.all<{ key: Key; value: number | 'unlimited' | 'unknown' }>('SELECT * FROM sw_retention');
  const chosen: Partial<Record<Key, number>> = {};
  for (const { key, value } of rows)
    if (value !== 'unknown') chosen[key] = value === 'unlimited' ? Infinity : value;
  const unknown = KEYS.filter((key) => rows.some((row) => row.key === key && row.value === 'unknown'));

  const retention = { ...defaultsGiven(chosen), ...chosen };
  for (const key of unknown) retention[key] = Infinity;
  return { retention, unknown };
}

/** The defaults for the other keys, adjusted so that none deletes a row earlier than the chosen days say. */
function defaultsGiven({ taskDays, runDays }: Partial<Retention>): Retention {
  return {
    taskDays: DEFAULTS.taskDays,
    runDays: Math.max(DEFAULTS.runDays, taskDays ?? 0),
    maxSize: (taskDays ?? runDays) === undefined ? DEFAULTS.maxSize : Infinity,
  };
}
