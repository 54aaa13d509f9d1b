import { sqlMetrics } from '../../spark/events/events.js';
import { markStale, type StoredRun } from '../scope.js';
import type { StageTasks } from './task-rows.js';

/** A lost executor makes Spark end its finished tasks again, as "Resubmitted". The first end stands. */
const INSERT = `INSERT OR IGNORE INTO sw_tasks VALUES (${Array(28).fill('?').join()})`;

/** Updates the stage once, rather than once a task. */
export function recordTasks(rows: StoredRun, { stage, attempt, rows: tasks, heaviest }: StageTasks): void {
  const { store, run } = rows;
  let added = 0;
  for (const task of tasks) added += store.run(INSERT, run, stage, attempt, ...task);
  if (added === 0) return;

  const key = [run, stage, attempt];
  const stored = store.get<{ scope: number | null; endedAt: number | null; heaviest: number }>(
    `INSERT INTO sw_stages (run, stage_id, attempt) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET profile = NULL
     RETURNING scope, ended_at AS endedAt, heaviest_read_bytes AS heaviest`,
    ...key,
  );
  if (!stored) return;
  if (heaviest.bytes > stored.heaviest) {
    store.run(
      `UPDATE sw_stages SET heaviest_read_bytes = ?, heaviest_read_metrics = ?
       WHERE run = ? AND stage_id = ? AND attempt = ?`,
      heaviest.bytes,
      JSON.stringify(sqlMetrics(heaviest.accumulators, 'Update')),
      ...key,
    );
  }
  if (stored.scope !== null && stored.endedAt !== null) markStale(rows, stored.scope);
}
