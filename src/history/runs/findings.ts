import { worstFirst, type Finding, type Verdict } from '../../model/finding.js';
import type { StoredRun } from '../scope.js';

/** For a look-up by scope. Without the plus, SQLite takes an index of open findings and reads all of the run's. */
export const IS_OPEN = "+status = 'open'";

/** Replaces what the rules said of a scope before. A finding's revision rises only when it changes. */
export function storeVerdict(
  { store, run }: StoredRun,
  scope: number,
  { findings, unchecked }: Verdict,
): void {
  for (const finding of findings) {
    store.run(
      `INSERT INTO sw_findings (run, scope, fingerprint, finding) VALUES (?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET finding = excluded.finding, status = 'open', revision = revision + 1
       WHERE finding != excluded.finding OR status != 'open'`,
      run,
      scope,
      finding.fingerprint,
      JSON.stringify(finding),
    );
  }
  store.run(
    `UPDATE sw_findings SET status = 'withdrawn', revision = revision + 1
     WHERE run = ? AND scope = ? AND ${IS_OPEN} AND fingerprint NOT IN (SELECT value FROM json_each(?))`,
    run,
    scope,
    JSON.stringify(findings.map((finding) => finding.fingerprint)),
  );
  store.run(
    'UPDATE sw_scopes SET stale = 0, unchecked = ? WHERE run = ? AND scope = ?',
    JSON.stringify(unchecked),
    run,
    scope,
  );
}

export function openFindings({ store, run }: StoredRun): Finding[] {
  return store
    .all<{ finding: string }>("SELECT finding FROM sw_findings WHERE run = ? AND status = 'open'", run)
    .map((row) => JSON.parse(row.finding) as Finding)
    .sort(worstFirst);
}
