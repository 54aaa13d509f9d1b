import { worstFirst, type Finding, type Severity, type Verdict } from '../../model/finding.js';
import type { StoredRun } from '../scope.js';
import type { Store } from '../store.js';
import { updateTotals } from './problems.js';

/** For a look-up by scope. Without the plus, SQLite picks an index of open findings and reads every finding of the run. */
export const IS_OPEN = "+status = 'open'";

const parseFinding = (json: string): Finding => JSON.parse(json) as Finding;

/** Replaces what the rules said of a scope before. A finding's revision rises only when it changes. */
export function storeVerdict(
  stored: StoredRun,
  scope: number,
  { findings, explained, unchecked }: Verdict,
): void {
  const { store, run } = stored;
  const open = store.all<{ fingerprint: string; finding: string }>(
    `SELECT fingerprint, finding FROM sw_findings WHERE run = ? AND scope = ? AND ${IS_OPEN}`,
    run,
    scope,
  );
  const earlier = new Map(open.map(({ fingerprint, finding }) => [fingerprint, finding]));
  for (const finding of findings) {
    const { fingerprint } = finding;
    const [before, after] = [earlier.get(fingerprint), JSON.stringify(finding)];
    earlier.delete(fingerprint);
    if (before === after) continue;
    store.run(
      `INSERT INTO sw_findings (run, scope, fingerprint, finding) VALUES (?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET finding = excluded.finding, status = 'open', revision = revision + 1`,
      run,
      scope,
      fingerprint,
      after,
    );
    updateTotals(stored, fingerprint, before === undefined ? undefined : parseFinding(before), finding);
  }
  for (const [fingerprint, withdrawn] of earlier) {
    store.run(
      "UPDATE sw_findings SET status = 'withdrawn', revision = revision + 1 WHERE run = ? AND scope = ? AND fingerprint = ?",
      run,
      scope,
      fingerprint,
    );
    updateTotals(stored, fingerprint, parseFinding(withdrawn), undefined);
  }
  storeExplained(stored, scope, explained);
  store.run(
    'UPDATE sw_scopes SET stale = 0, unchecked = ? WHERE run = ? AND scope = ?',
    JSON.stringify(unchecked),
    run,
    scope,
  );
}

/** An explained finding shows in the `explained_findings` view, and is never counted, published or alerted on. */
function storeExplained({ store, run }: StoredRun, scope: number, explained: readonly Finding[]): void {
  store.run('DELETE FROM sw_explained_findings WHERE run = ? AND scope = ?', run, scope);
  for (const finding of explained) {
    store.run(
      'INSERT INTO sw_explained_findings (run, scope, fingerprint, finding) VALUES (?, ?, ?, ?)',
      ...[run, scope, finding.fingerprint, JSON.stringify(finding)],
    );
  }
}

export function explainedFingerprints({ store, run }: StoredRun): string[] {
  return store
    .all<{ fingerprint: string }>('SELECT DISTINCT fingerprint FROM sw_explained_findings WHERE run = ?', run)
    .map(({ fingerprint }) => fingerprint);
}

export function openFindingsOfScope({ store, run }: StoredRun, scope: number): Finding[] {
  return store
    .all<{ finding: string }>(
      `SELECT finding FROM sw_findings WHERE run = ? AND scope = ? AND ${IS_OPEN}`,
      run,
      scope,
    )
    .map((row) => JSON.parse(row.finding) as Finding);
}

export function openFindings({ store, run }: StoredRun): Finding[] {
  return store
    .all<{ finding: string }>("SELECT finding FROM sw_findings WHERE run = ? AND status = 'open'", run)
    .map((row) => parseFinding(row.finding))
    .sort(worstFirst);
}

/** Across all runs, by severity. */
export function countOpenFindings(store: Store): Map<Severity, number> {
  const rows = store.all<{ severity: Severity; n: number }>(
    "SELECT finding ->> 'severity' AS severity, count(*) AS n FROM sw_findings WHERE status = 'open' GROUP BY 1",
  );
  return new Map(rows.map(({ severity, n }) => [severity, n]));
}
