/** Sums a judged run up into its workload. It reads no plan and no task. */
import { groupBy, sum } from '../../base/statistics.js';
import { WALL_LINES } from '../../model/account/ledger.js';
import type { Tally } from '../../model/findings/cost.js';
import { reaches } from '../../model/findings/finding.js';
import type { Unchecked } from '../../model/findings/verdict.js';
import { isShell } from '../../model/identity/job-identity.js';
import { lastingName } from '../../model/identity/run-marks.js';
import {
  distinctReads,
  type KnownProblem,
  type Spent,
  type Time,
  type Traffic,
  type Work,
  type Workload,
} from '../../model/savings/workload.js';
import { isBundled, isLocalMode } from '../../spark/settings/scheduler.js';
import { amountIn } from '../ledger/columns.js';
import { readGibPerCore } from '../money/memory.js';
import { explainedFingerprints, IS_OPEN } from '../runs/findings.js';
import { talliesOf } from '../runs/problems.js';
import { readRunInfo, readRunOutcome } from '../runs/run-info.js';
import { settingsOfRun } from '../runs/settings.js';
import { APPLICATION_SCOPE, type StoredRun } from '../scope.js';

/** Beyond this many different queries, a run is a shared session and no job. */
const MOST_SIGNATURES = 1000;
/** A minor finding counts if its fix saves this share of the run. */
const NOTABLE_SHARE = 0.05;

interface ScopeRow {
  readonly scope: number;
  readonly signature: string | null;
  readonly traffic: string | null;
  readonly unchecked: string;
  readonly fingerprints: string;
  readonly ranTasks: number;
}

/** The ledger's entries of one query, in its stages or outside them. Start-up and shut-down have no scope. */
interface TimeRow extends Time {
  readonly scope: number | null;
  readonly isStage: number;
}

export function storeTraffic({ store, run }: StoredRun, scope: number, traffic: Traffic | undefined): void {
  const sql = 'UPDATE sw_scopes SET traffic = ? WHERE run = ? AND scope = ?';
  store.run(sql, traffic && JSON.stringify(traffic), run, scope);
}

/** Undefined for a run that can show no saving, and be no baseline: one that is incomplete, or in which anything failed. */
export function readWorkload(
  stored: StoredRun,
  rulesOff: (job: string) => readonly string[],
): { series: string; workload: Workload } | undefined {
  const { runId, job, user, startedAt, complete } = readRunInfo(stored);
  if (!complete || isShell(job) || !isWholeSuccess(stored)) return undefined;
  const scopes = readScopes(stored);
  const queries = scopes.filter(
    ({ scope, ranTasks, fingerprints }) => scope !== APPLICATION_SCOPE && (ranTasks || fingerprints !== '[]'),
  );
  const groups = [...groupBy(queries, ({ signature }) => signature ?? '')];
  if (
    groups.length === 0 ||
    groups.length > MOST_SIGNATURES ||
    queries.some(({ traffic }) => traffic === null)
  )
    return undefined;

  const times = readTimes(stored);
  const timesOf = groupBy(times, ({ scope }) => scope);
  const work = groups.map(([signature, rows]) =>
    workOf(
      signature,
      rows,
      rows.flatMap(({ scope }) => timesOf.get(scope) ?? []),
    ),
  );
  const spent = spentOf(times);
  const tallies = talliesOf(stored);
  const notable = new Set(tallies.filter((tally) => isNotable(tally, spent.total)));
  const settings = settingsOfRun(stored);
  const place = isBundled(settings) ? 'bundled' : isLocalMode(settings) ? 'local' : 'cluster';
  const workload = {
    runId,
    startedAt,
    ...spent,
    gibPerCore: readGibPerCore(stored, settings),
    work,
    problems: [...notable].map(knownProblemOf),
    lesserProblems: [
      ...tallies.flatMap((tally) => (notable.has(tally) ? [] : tally.fingerprint)),
      ...explainedFingerprints(stored),
    ],
    uncheckedRules: [
      ...rulesOff(job),
      ...uncheckedIn(scopes.filter(({ scope }) => scope === APPLICATION_SCOPE)),
    ],
  };
  // A developer's trial of a job, under another account or on a laptop, says nothing about its real runs.
  return { series: JSON.stringify([job, user, place]), workload };
}

/** A run whose books were closed in parts no longer has the time of each query. */
function isWholeSuccess(stored: StoredRun): boolean {
  const flaw = stored.store.get(
    `SELECT 1 FROM sw_runs WHERE run = @run AND closed_until NOT NULL
     UNION ALL SELECT 1 FROM sw_setbacks WHERE run = @run AND kind = 'failed'`,
    { run: stored.run },
  );
  return flaw === undefined && readRunOutcome(stored) === 'succeeded';
}

function readScopes({ store, run }: StoredRun): ScopeRow[] {
  return store.many(
    `SELECT scope, signature, traffic, unchecked,
       (SELECT json_group_array(fingerprint) FROM sw_findings
        WHERE run = s.run AND scope = s.scope AND ${IS_OPEN}) AS fingerprints,
       EXISTS (SELECT 1 FROM sw_stages INDEXED BY sw_stages_by_scope WHERE run = s.run AND scope = s.scope) AS ranTasks
     FROM sw_scopes s WHERE run = ? ORDER BY scope`,
    run,
  );
}

function readTimes({ store, run }: StoredRun): TimeRow[] {
  return store.many(
    `SELECT iif(phase IN ('startup', 'after-work'), NULL, coalesce(query_id, -1 - job_id)) AS scope,
       phase = 'stage' AS isStage, total(${amountIn('cost')}) AS coreMs,
       total(${WALL_LINES.map((line) => `wall_${line}`).join(' + ')}) AS wallMs
     FROM sw_ledger_entries WHERE run = ? GROUP BY 1, 2`,
    run,
  );
}

function spentOf(times: readonly TimeRow[]): Spent {
  const totalOf = (rows: readonly TimeRow[]): Time => ({
    coreMs: sum(rows.map(({ coreMs }) => coreMs)),
    wallMs: sum(rows.map(({ wallMs }) => wallMs)),
  });
  return { total: totalOf(times), inStages: totalOf(times.filter(({ isStage }) => isStage)) };
}

function workOf(signature: string, rows: readonly ScopeRow[], times: readonly TimeRow[]): Work {
  const traffic = rows.flatMap((row) => (row.traffic === null ? [] : (JSON.parse(row.traffic) as Traffic)));
  const reads = traffic.flatMap((each) => each.reads);
  const byTable = [...groupBy(reads, ({ table }) => table)];
  return {
    signature,
    queries: rows.length,
    ...spentOf(times),
    reads: distinctReads(reads),
    keptRows: byTable.map(([table, ofTable]) => [table, sum(ofTable.map(({ keptRows }) => keptRows))]),
    writtenRows: sum(traffic.map(({ writtenRows }) => writtenRows)),
    fingerprints: [...new Set(rows.flatMap(({ fingerprints }) => JSON.parse(fingerprints) as string[]))],
    uncheckedRules: uncheckedIn(rows),
  };
}

function uncheckedIn(rows: readonly ScopeRow[]): string[] {
  const unchecked = rows.flatMap((row) => JSON.parse(row.unchecked) as Unchecked[]);
  return [...new Set(unchecked.map(({ rule }) => rule))];
}

function isNotable({ severity, cost }: Tally, { coreMs }: Time): boolean {
  return reaches(severity, 'warning') || (cost?.coreMs ?? 0) >= NOTABLE_SHARE * coreMs;
}

function knownProblemOf({ fingerprint, rule, cause, place, cost }: Tally): KnownProblem {
  const predicted = cost && { coreMs: cost.coreMs, wallMs: cost.wallMs };
  return { fingerprint, rule, cause, tables: place.tables.map(lastingName), predicted };
}
