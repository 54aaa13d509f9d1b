/** Sums over task rows. They cover only the rows that retention has kept. */
import type { StoredRun } from '../../history/scope.js';
import type { TaskTotals } from '../schemas/pages/run-lists.js';

/** By executor. */
export function readTaskTotals(
  { store, run }: StoredRun,
  { executor, stage }: { readonly executor?: string; readonly stage?: number },
): Map<string, TaskTotals> {
  const rows = store.many<TaskTotals & { id: string }>(
    `SELECT executor_id AS id, count(*) AS count, count(end_reason) AS failed, sum(ms) AS ms, sum(gc_ms) AS gcMs,
       sum(shuffle_read_bytes) AS shuffleReadBytes, sum(spill_disk_bytes) AS spillBytes
     FROM sw_tasks WHERE run = @run AND executor_id ${executor === undefined ? 'NOT NULL' : '= @executor'}
       ${stage === undefined ? '' : 'AND stage_id = @stage'}
     GROUP BY 1`,
    { run, executor, stage },
  );
  return new Map(rows.map(({ id, ...totals }) => [id, totals]));
}

export function countPrunedTasks({ store, run }: StoredRun, stage?: number): number {
  const sql = `SELECT total(pruned_tasks) FROM sw_task_detail WHERE run = @run ${stage === undefined ? '' : 'AND stage_id = @stage'}`;
  return store.column<number>(sql, { run, stage })[0] ?? 0;
}
