/** Each query's series of runs. Reading or adding to one costs the same however long the history is. */
import type { Timing } from '../../model/comparison.js';
import type { SeriesEntry } from '../../model/facts.js';
import type { RunRef } from '../../model/run.js';
import type { StoredRun } from '../scope.js';
import type { Store } from '../store.js';

/** How far a query looks back. */
const RECENT_RUNS = 30;

interface Place {
  readonly series: string;
  readonly startedAt: number;
}

export interface StoredTiming extends Timing {
  readonly run: number;
  readonly runId: string;
  readonly scope: number;
  readonly startedAt: number;
}

export function storeTiming(rows: StoredRun, scope: number, entry: SeriesEntry | undefined): void {
  const { store, run } = rows;
  const place = entry && placeOf(rows, entry.signature);
  if (!entry || !place) return;
  const { series, startedAt } = place;
  store.run('UPDATE sw_scopes SET series = ? WHERE run = ? AND scope = ?', series, run, scope);
  const timing = [entry.ms, entry.coreMs, entry.inputBytes, entry.inputRecords];
  const changed = store.run(
    `INSERT INTO sw_timings (run, series, scope, started_at, ms, core_ms, input_bytes, input_records)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET (scope, ms, core_ms, input_bytes, input_records) =
       (excluded.scope, excluded.ms, excluded.core_ms, excluded.input_bytes, excluded.input_records)
     WHERE excluded.ms > ms OR (excluded.scope = scope AND (excluded.ms, excluded.core_ms) != (ms, core_ms))`,
    ...[run, series, scope, startedAt, ...timing],
  );
  if (changed === 0) return;
  store.run(
    `UPDATE sw_timings SET outdated = 1 WHERE NOT outdated AND (run, series) IN (
       SELECT run, series FROM sw_timings WHERE series = ? AND started_at > ? ORDER BY started_at LIMIT ?)`,
    series,
    startedAt,
    RECENT_RUNS,
  );
}

/** Of the runs that started before this one, newest first. */
export function earlierTimings(rows: StoredRun, signature: string): StoredTiming[] {
  const place = placeOf(rows, signature);
  if (!place) return [];
  return rows.store.all<StoredTiming>(
    `SELECT run, run_id AS runId, scope, t.started_at AS startedAt, ms, core_ms AS coreMs,
       input_bytes AS inputBytes, input_records AS inputRecords
     FROM sw_timings t CROSS JOIN sw_runs USING (run)
     WHERE series = ? AND t.started_at < ? ORDER BY t.started_at DESC LIMIT ?`,
    place.series,
    place.startedAt,
    RECENT_RUNS,
  );
}

/** A run whose past has changed since it was judged. The queries concerned are marked for the rules. */
export function takeOutdatedRun(store: Store): RunRef | undefined {
  const outdated = store.get<RunRef & { run: number }>(
    `SELECT run, run_id AS runId, app_id AS appId
     FROM sw_timings INDEXED BY sw_outdated_timings CROSS JOIN sw_runs USING (run) WHERE outdated LIMIT 1`,
  );
  if (!outdated) return undefined;
  const { run, ...ref } = outdated;
  store.run(
    'UPDATE sw_scopes SET stale = 1 WHERE run = ? AND series IN (SELECT series FROM sw_timings WHERE run = ? AND outdated)',
    run,
    run,
  );
  store.run('UPDATE sw_timings SET outdated = 0 WHERE run = ? AND outdated', run);
  return ref;
}

/** The account is part of a series, so that somebody's trial of a job is no baseline for the real one. */
function placeOf({ store, run }: StoredRun, signature: string): Place | undefined {
  return store.get<Place>(
    `SELECT json_array(job, user, ?) AS series, started_at AS startedAt
     FROM sw_runs WHERE run = ? AND started_at IS NOT NULL`,
    signature,
    run,
  );
}
