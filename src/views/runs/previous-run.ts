import type { StoredRun } from '../../history/scope.js';

/** The id of the run that comes before this one on its job's page. A run whose start is unknown has none. */
export function readPreviousRun({ store, run }: StoredRun): string | null {
  const previous = store.get<{ runId: string }>(
    `SELECT run_id AS runId FROM sw_runs INDEXED BY sw_runs_by_job
     WHERE job = (SELECT job FROM sw_runs WHERE run = @run)
       AND (started_at, run) < (SELECT started_at, run FROM sw_runs WHERE run = @run)
     ORDER BY started_at DESC, run DESC LIMIT 1`,
    { run },
  );
  return previous?.runId ?? null;
}
