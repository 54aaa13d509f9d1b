import { reaches, SEVERITIES, type Severity } from '../../model/finding.js';
import { listOf, plural } from '../../base/format.js';
import type { RunSummary } from '../../model/run.js';
import { groupBy } from '../../base/statistics.js';
import { UserError } from '../../base/user-error.js';
import { openFindings } from './findings.js';
import type { StoredRun } from '../scope.js';
import type { Store } from '../store.js';

type SummaryRow = Omit<RunSummary, 'complete' | 'warnings' | 'findings'> & { complete: number; gaps: string };

export function summarizeRun(rows: StoredRun): RunSummary {
  const row = rows.store.get<SummaryRow>(
    `SELECT run_id AS runId, a.app_id AS id, a.attempt, a.name, a.job, a.user, a.spark_version AS sparkVersion,
       a.started_at AS startedAt, duration_ms AS durationMs, complete, unchecked, tasks, stages, queries, gaps
     FROM sw_runs JOIN applications a USING (run_id) WHERE run = ?`,
    rows.run,
  );
  if (!row) throw new Error(`Run ${rows.run} is not in the history`);
  const { gaps, ...summary } = row;
  return {
    ...summary,
    complete: row.complete === 1,
    warnings: [...(JSON.parse(gaps) as string[]), ...uncheckedWarnings(rows)],
    findings: openFindings(rows),
  };
}

/** A run must match all that is given. */
export interface RunFilter {
  /** `*` stands for any characters. */
  readonly job?: string;
  /** With `severity`, one finding must match both. */
  readonly rule?: string;
  /** This severe or worse. */
  readonly severity?: Severity;
  /** It started at or after this time, and before `until`. */
  readonly since?: number;
  readonly until?: number;
}

/**
 * Newest first, each read only when it is asked for. Runs are chosen from indexes alone, so a filter that matches
 * nothing is quick too.
 */
export function* recentRuns(store: Store, limit: number, filter: RunFilter = {}): Generator<RunSummary> {
  const { job, rule, severity, since, until } = filter;
  const severities = SEVERITIES.filter((each) => reaches(each, severity ?? 'info'));
  const hasFinding = `EXISTS (SELECT 1 FROM sw_findings INDEXED BY sw_open_findings_by_kind
    WHERE run = r.run AND status = 'open' AND finding ->> 'severity' IN ('${severities.join("', '")}')
    ${rule === undefined ? '' : "AND finding ->> 'rule' = @rule"})`;
  const conditions = [
    job !== undefined && 'job GLOB @job',
    since !== undefined && 'started_at >= @since',
    until !== undefined && 'started_at < @until',
    (rule ?? severity) !== undefined && hasFinding,
  ].filter(Boolean);
  const runs = store.database
    .prepare<object, number>(
      `SELECT run FROM sw_runs r INDEXED BY ${job === undefined ? 'sw_runs_by_start' : 'sw_runs_by_job'}
       WHERE ${conditions.join(' AND ') || 'true'} ORDER BY started_at DESC, run DESC LIMIT @limit`,
    )
    .pluck()
    .all({ job: job?.replace(/[[?]/g, '[$&]'), rule, since, until, limit });
  for (const run of runs) yield summarizeRun({ store, run });
}

/** By run id, or by an application id that has only one run. */
export function locateRun(store: Store, reference: string): StoredRun {
  const matches = store.all<{ run: number; runId: string }>(
    'SELECT run, run_id AS runId FROM sw_runs WHERE run_id = ? OR app_id = ? ORDER BY started_at',
    reference,
    reference,
  );
  const [match, another] = matches;
  if (!match)
    throw new UserError(`The history has no run or application ${reference}. "history" lists those it has.`);
  if (another) {
    throw new UserError(
      `${reference} has several runs. Name one: ${matches.map(({ runId }) => runId).join(', ')}.`,
    );
  }
  return { store, run: match.run };
}

export function uncheckedWarnings({ store, run }: StoredRun): string[] {
  const unchecked = store.all<{ scope: number; rule: string; reason: string }>(
    `SELECT scope, value ->> 'rule' AS rule, value ->> 'reason' AS reason
     FROM sw_scopes, json_each(unchecked) WHERE run = ? ORDER BY scope, key`,
    run,
  );
  return [...groupBy(unchecked, (entry) => entry.reason)].map(([reason, entries]) => {
    const rules = [...new Set(entries.map((entry) => entry.rule))];
    const queries = new Set(entries.map((entry) => entry.scope)).size;
    return `Could not check ${listOf(rules, Infinity)} in ${plural(queries, 'query', 'queries')}: ${reason}.`;
  });
}
