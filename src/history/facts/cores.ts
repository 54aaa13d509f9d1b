/** A run's cores over time, as a running total. A week of dynamic allocation has thousands of executors. */
import type { StoredRun } from '../scope.js';

const CORES_BEFORE = `coalesce((SELECT cores FROM sw_cores WHERE run = ? AND time < ? ORDER BY time DESC LIMIT 1), 0)`;

/** Events come nearly in order, so there are seldom later totals to correct. */
export function changeCores({ store, run }: StoredRun, time: number, change: number): void {
  store.run(`INSERT OR IGNORE INTO sw_cores VALUES (?, ?, ${CORES_BEFORE})`, run, time, run, time);
  store.run('UPDATE sw_cores SET cores = cores + ? WHERE run = ? AND time >= ?', change, run, time);
}

/** The most cores that were alive at once, so that a replaced executor does not count twice. Undefined if none is known. */
export function coresBetween({ store, run }: StoredRun, start: number, end: number): number | undefined {
  const peak = store.get<{ cores: number }>(
    `SELECT max(${CORES_BEFORE}, coalesce(max(cores), 0)) AS cores FROM sw_cores WHERE run = ? AND time BETWEEN ? AND ?`,
    ...[run, start, run, start, end],
  );
  return peak && peak.cores > 0 ? peak.cores : undefined;
}
