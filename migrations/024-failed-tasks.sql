-- The stages that may have a failed task, so that a page finds the few among a run's 90,000 without reading them all.
-- views/failures/attempt-rows.ts repeats the condition. A stage without task times is running, or from an older release.
CREATE INDEX sw_stages_with_failed_tasks ON sw_stages (run, stage_id, attempt, task_times IS NULL)
WHERE task_times IS NULL OR instr(task_times, '"error"') OR instr(task_times, '"executor-lost"')
  OR instr(task_times, '"fetch-failed"');
