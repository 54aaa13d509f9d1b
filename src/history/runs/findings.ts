import { inOrderOfProblems } from '../../model/findings/cost.js';
import type { Finding, Severity } from '../../model/findings/finding.js';
import { overruled, type Ruling } from '../../model/findings/ruling.js';
import type { Verdict } from '../../model/findings/verdict.js';
import { APPLICATION_SCOPE, type StoredRun } from '../scope.js';
import type { Store } from '../store.js';
import { replaceClaims } from './claims.js';
import { AS_ITS_RULE_MADE_IT, updateTotals } from './problems.js';

/** For a look-up by scope. Without the plus, SQLite picks an index of open findings and reads every finding of the run. */
export const IS_OPEN = "+status = 'open'";

/** The scope that the finding `f` is about. One of the application's can name a query or a stage, or else has none. */
export const SUBJECT = `iif(f.scope != ${APPLICATION_SCOPE}, f.scope, coalesce(f.finding ->> 'query',
  (SELECT scope FROM sw_stages WHERE run = f.run AND stage_id = f.finding ->> 'stage')))`;

const parseFinding = (json: string): Finding => JSON.parse(json) as Finding;

/** Replaces what the rules said of a scope before. A finding that makes a claim appears once it has its price. */
export function storeVerdict(
  stored: StoredRun,
  scope: number,
  { findings, claims, explained, unchecked }: Verdict,
): void {
  const { store, run } = stored;
  const gone = store.all<{ finding: string }>(
    `SELECT finding FROM sw_findings WHERE run = ? AND scope = ? AND ${IS_OPEN}
       AND fingerprint NOT IN (SELECT value FROM json_each(?))`,
    ...[run, scope, JSON.stringify(findings.map(({ fingerprint }) => fingerprint))],
  );
  for (const { finding } of gone) withdrawFinding(stored, scope, parseFinding(finding));
  const drafts = findings.flatMap((finding) => {
    const claim = claims?.get(finding.fingerprint);
    if (!claim) storeFinding(stored, scope, finding);
    return claim ? { finding, claim } : [];
  });
  replaceClaims(stored, scope, drafts);
  storeExplained(stored, scope, explained);
  store.run(
    'UPDATE sw_scopes SET stale = 0, unchecked = ? WHERE run = ? AND scope = ?',
    JSON.stringify(unchecked),
    run,
    scope,
  );
}

/** A finding's revision rises only when it changes. */
export function storeFinding(stored: StoredRun, scope: number, own: Finding): void {
  const { store, run } = stored;
  const key = [run, scope, own.fingerprint];
  const ruling = rulingOn(stored, own.fingerprint);
  const finding = ruling ? { ...own, remedy: overruled(own.remedy, ruling) } : own;
  const before = openJsonOf(stored, scope, own.fingerprint);
  const after = JSON.stringify(finding);
  if (before !== after) {
    store.run(
      `INSERT INTO sw_findings (run, scope, fingerprint, finding) VALUES (?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET finding = excluded.finding, own_remedy = NULL, status = 'open', revision = revision + 1`,
      ...[...key, after],
    );
    updateTotals(stored, own.fingerprint, before === undefined ? undefined : parseFinding(before), finding);
  }
  if (ruling)
    store.run(
      'UPDATE sw_findings SET own_remedy = ? WHERE run = ? AND scope = ? AND fingerprint = ?',
      ...[JSON.stringify(own.remedy), ...key],
    );
}

function rulingOn({ store, run }: StoredRun, fingerprint: string): Ruling | undefined {
  const sql = 'SELECT ruling FROM sw_problems WHERE run = ? AND fingerprint = ? AND ruling NOT NULL';
  const row = store.get<{ ruling: string }>(sql, run, fingerprint);
  return row && (JSON.parse(row.ruling) as Ruling);
}

function openJsonOf({ store, run }: StoredRun, scope: number, fingerprint: string): string | undefined {
  const sql = `SELECT finding FROM sw_findings WHERE run = ? AND scope = ? AND fingerprint = ? AND ${IS_OPEN}`;
  return store.get<{ finding: string }>(sql, run, scope, fingerprint)?.finding;
}

export function withdrawIfOpen(stored: StoredRun, scope: number, fingerprint: string): void {
  const json = openJsonOf(stored, scope, fingerprint);
  if (json !== undefined) withdrawFinding(stored, scope, parseFinding(json));
}

function withdrawFinding(stored: StoredRun, scope: number, finding: Finding): void {
  stored.store.run(
    "UPDATE sw_findings SET status = 'withdrawn', revision = revision + 1 WHERE run = ? AND scope = ? AND fingerprint = ?",
    ...[stored.run, scope, finding.fingerprint],
  );
  updateTotals(stored, finding.fingerprint, finding, undefined);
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

/** With the remedies that their rules gave them, which a ruling may have replaced. So they are not for readers. */
export function openFindingsOfScope({ store, run }: StoredRun, scope: number): Finding[] {
  return store
    .all<{ finding: string }>(
      `SELECT ${AS_ITS_RULE_MADE_IT} AS finding FROM sw_findings WHERE run = ? AND scope = ? AND ${IS_OPEN}`,
      run,
      scope,
    )
    .map((row) => JSON.parse(row.finding) as Finding);
}

/** A query's own findings, and those of the application that name it or one of its stages, as readers get them. */
export function openFindingsAbout({ store, run }: StoredRun, scope: number): Finding[] {
  const sql = `SELECT finding FROM sw_findings f WHERE run = @run AND scope IN (@scope, ${APPLICATION_SCOPE})
    AND ${IS_OPEN} AND ${SUBJECT} = @scope`;
  return store.column<string>(sql, { run, scope }).map(parseFinding);
}

/** In the order of their problems. */
export function openFindings({ store, run }: StoredRun): Finding[] {
  return inOrderOfProblems(
    store
      .all<{ finding: string }>("SELECT finding FROM sw_findings WHERE run = ? AND status = 'open'", run)
      .map((row) => parseFinding(row.finding)),
  );
}

/** Across all runs, by severity. */
export function countOpenFindings(store: Store): Map<Severity, number> {
  const rows = store.all<{ severity: Severity; n: number }>(
    "SELECT finding ->> 'severity' AS severity, count(*) AS n FROM sw_findings WHERE status = 'open' GROUP BY 1",
  );
  return new Map(rows.map(({ severity, n }) => [severity, n]));
}
