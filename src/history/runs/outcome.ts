import type { StoredRun } from '../scope.js';

/**
 * Notes whether the run has failed, for those who ask that of many runs. The SQL view `applications` decides it.
 * Whatever changes an outcome leads to a review of the run, so call it there.
 */
export function noteOutcome({ store, run }: StoredRun): void {
  store.run(
    `UPDATE sw_runs AS r SET has_failed = NOT has_failed
     WHERE run = ? AND has_failed != (SELECT outcome = 'failed' FROM applications WHERE run_id = r.run_id)`,
    run,
  );
}
