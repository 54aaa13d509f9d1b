import { profileOf, workloadOf, type Task } from '../model/stage-profile.js';
import type { RunRows } from './scope.js';

interface EndedStage {
  stage: number;
  attempt: number;
  planned: number;
  /** It succeeded at the first attempt, so every planned task must have succeeded in it. */
  whole: number;
}

/** Sums up the stages that have ended, or have gained a late task, since the last call. */
export function profileEndedStages({ store, run }: RunRows): void {
  const stages = store.all<EndedStage>(
    `SELECT stage_id AS stage, attempt, planned_tasks AS planned, error IS NULL AND attempt = 0 AS whole
     FROM sw_stages INDEXED BY sw_stages_to_profile WHERE run = ? AND profile IS NULL AND ended_at IS NOT NULL`,
    run,
  );
  for (const { stage, attempt, planned, whole } of stages) {
    // A speculative copy can succeed as well as its original. min() makes SQLite keep the row that finished first.
    const tasks = store.many<Task>(
      `SELECT min(started_at + ms) - ms AS startedAt, task_id AS id, host, ms, run_ms AS runMs, cpu_ms AS cpuMs, gc_ms AS gcMs,
         fetch_wait_ms AS fetchWaitMs, input_bytes AS inputBytes, input_records AS inputRecords,
         shuffle_read_bytes AS shuffleReadBytes, shuffle_read_records AS shuffleReadRecords,
         shuffle_write_bytes AS shuffleWriteBytes, shuffle_write_records AS shuffleWriteRecords,
         output_bytes AS outputBytes, output_records AS outputRecords,
         spill_memory_bytes AS spillMemoryBytes, spill_disk_bytes AS spillDiskBytes, peak_memory_bytes AS peakMemoryBytes
       FROM sw_tasks WHERE run = ? AND stage_id = ? AND stage_attempt = ? AND end_reason IS NULL
       GROUP BY task_index`,
      run,
      stage,
      attempt,
    );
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
