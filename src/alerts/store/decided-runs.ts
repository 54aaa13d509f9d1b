/** What each run's alerts were last decided from, so that a run is decided on again only when that has changed. */
import type { StoredRun } from '../../history/scope.js';

/** Returns false if the run was last decided on at the same revision and with the same config. */
export function markDecided({ store, run }: StoredRun, revision: string, config: string): boolean {
  const state = "json_insert(?, '$[#]', ?)";
  const sql = `UPDATE sw_runs SET decided_from = ${state} WHERE run = ? AND decided_from IS NOT ${state}`;
  return store.run(sql, revision, config, run, revision, config) > 0;
}

export function markUndecided({ store, run }: StoredRun): void {
  store.run('UPDATE sw_runs SET decided_from = NULL WHERE run = ?', run);
}
