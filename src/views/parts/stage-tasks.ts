/** Figures about the successful tasks of one stage. SQLite works them out, so that no task row becomes an object. */
import type { StoredRun } from '../../history/scope.js';
import { TASK_METRICS, type Spread, type TaskLine, type TaskMetric } from '../schemas/pages/run-parts.js';

const MAX_TASKS = 10;
const TASKS = 'sw_tasks WHERE run = ? AND stage_id = ? AND end_reason IS NULL';

const COLUMNS: Record<TaskMetric, string> = {
  ms: 'ms',
  gcMs: 'gc_ms',
  fetchWaitMs: 'fetch_wait_ms',
  inputBytes: 'input_bytes',
  shuffleReadBytes: 'shuffle_read_bytes',
  shuffleWriteBytes: 'shuffle_write_bytes',
  spillBytes: 'spill_disk_bytes',
};

/** @param hasInputBytes False where the tasks counted only a part of what they read. See `StageFacts.fileBytes`. */
export function readSpreads({ store, run }: StoredRun, stage: number, hasInputBytes: boolean): Spread[] {
  const metrics = TASK_METRICS.filter((metric) => hasInputBytes || metric !== 'inputBytes');
  const spreads = metrics.map((metric) => {
    const column = COLUMNS[metric];
    const percentile = (rank: number): string => `percentile(${column}, ${rank})`;
    return `json_object('metric', '${metric}', 'least', min(${column}), 'median', ${percentile(50)}, 'p95', ${percentile(95)}, 'most', max(${column}))`;
  });
  const [json = '[]'] = store.column<string>(
    `SELECT json_array(${spreads.join()}) FROM ${TASKS}`,
    run,
    stage,
  );
  return (JSON.parse(json) as Spread[]).filter(({ most }) => most > 0);
}

export function readLongestTasks(
  { store, run }: StoredRun,
  stage: number,
  hasInputBytes: boolean,
): TaskLine[] {
  return store.all(
    `SELECT task_id AS id, coalesce(partition_id, task_index) AS partition, executor_id AS executor, ms, gc_ms AS gcMs,
       ${hasInputBytes ? 'input_bytes' : 'NULL'} AS inputBytes, shuffle_read_bytes AS shuffleReadBytes, spill_disk_bytes AS spillBytes
     FROM ${TASKS} ORDER BY ms DESC, task_id LIMIT ${MAX_TASKS}`,
    ...[run, stage],
  );
}
