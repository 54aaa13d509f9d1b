import { profileOf, workloadOf, type Task } from '../../model/stage-profile.js';
import type { StoredRun } from '../scope.js';

interface EndedStage {
  stage: number;
  attempt: number;
  planned: number;
  /** It succeeded at the first attempt, so every planned task must have succeeded in it. */
  whole: number;
}

/** Sums up the stages that have ended, or have gained a late task, since the last call. */
export function profileEndedStages(rows: StoredRun): void {
  const { store, run } = rows;
  const stages = store.all<EndedStage>(
    `SELECT stage_id AS stage, attempt, planned_tasks AS planned, status = 'succeeded' AND attempt = 0 AS whole
     FROM sw_stages INDEXED BY sw_stages_to_profile WHERE run = ? AND profile IS NULL AND ended_at IS NOT NULL`,
    run,
  );
  for (const { stage, attempt, planned, whole } of stages) {
    const tasks = tasksOf(rows, stage, attempt);
    const profile = profileOf(tasks);
    store.run(
      `UPDATE sw_stages AS s SET profile = ?, workload = ?, lost_tasks = ?, launched_at =
         (SELECT min(started_at) FROM sw_tasks WHERE run = s.run AND stage_id = s.stage_id AND stage_attempt = s.attempt)
       WHERE run = ? AND stage_id = ? AND attempt = ?`,
      JSON.stringify(profile),
      workloadOf(profile),
      whole ? Math.max(0, planned - tasks.length) : 0,
      run,
      stage,
      attempt,
    );
  }
}

/** The tasks that succeeded. One JSON text is read several times as fast as a row for each. */
function tasksOf({ store, run }: StoredRun, stage: number, attempt: number): Task[] {
  // A speculative copy can succeed as well as its original. min() makes SQLite keep the row that finished first.
  const row = store.get<{ tasks: string }>(
    `SELECT json_group_array(json_array(host, started_at, task_id, ms, run_ms, cpu_ms, gc_ms, fetch_wait_ms,
       input_bytes, input_records, shuffle_read_bytes, shuffle_read_records, shuffle_write_bytes, shuffle_write_records,
       output_bytes, output_records, spill_memory_bytes, spill_disk_bytes, peak_memory_bytes)) AS tasks
     FROM (SELECT min(started_at + ms), * FROM sw_tasks
       WHERE run = ? AND stage_id = ? AND stage_attempt = ? AND end_reason IS NULL GROUP BY task_index)`,
    run,
    stage,
    attempt,
  );
  return (JSON.parse(row?.tasks ?? '[]') as [string | null, ...number[]][]).map((columns) => {
    let position = 0;
    const next = (): number => (columns[++position] as number | null) ?? 0;
    return {
      host: columns[0],
      startedAt: next(),
      id: next(),
      ms: next(),
      runMs: next(),
      cpuMs: next(),
      gcMs: next(),
      fetchWaitMs: next(),
      inputBytes: next(),
      inputRecords: next(),
      shuffleReadBytes: next(),
      shuffleReadRecords: next(),
      shuffleWriteBytes: next(),
      shuffleWriteRecords: next(),
      outputBytes: next(),
      outputRecords: next(),
      spillMemoryBytes: next(),
      spillDiskBytes: next(),
      peakMemoryBytes: next(),
    };
  });
}
