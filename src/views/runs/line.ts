import { worstFirst, type Finding } from '../../model/finding.js';
import { sum } from '../../base/statistics.js';
import { talliesOf } from '../../history/runs/problems.js';
import type { StoredRun } from '../../history/scope.js';
import { isoTime } from '../spans.js';

/** The costs of findings, added up. They are estimates, and two findings can claim the same time. */
export interface Waste {
  readonly wastedCoreMs: number;
  readonly wastedWallMs: number;
}

/** One problem of a run, in as few words as a list needs. */
export type Headline = Pick<Finding, 'fingerprint' | 'rule' | 'cause' | 'severity'> & Waste;

/** A run as a list shows it. */
export interface RunLine extends Waste {
  readonly runId: string;
  readonly appId: string;
  readonly job: string;
  readonly startedAt: string | null;
  readonly durationMs: number | null;
  readonly complete: boolean;
  /** How many queries a rule could not check. */
  readonly unchecked: number;
  /** Worst first. */
  readonly findings: readonly Headline[];
}

export function totalWaste(parts: readonly Waste[]): Waste {
  return {
    wastedCoreMs: sum(parts.map((part) => part.wastedCoreMs)),
    wastedWallMs: sum(parts.map((part) => part.wastedWallMs)),
  };
}

/** A regression is mostly the other findings' time, seen again from the job's past. So the larger of the two counts. */
function wasteOfRun(findings: readonly Headline[]): Waste {
  const slower = totalWaste(findings.filter(({ rule }) => rule === 'regression'));
  const others = totalWaste(findings.filter(({ rule }) => rule !== 'regression'));
  return {
    wastedCoreMs: Math.max(slower.wastedCoreMs, others.wastedCoreMs),
    wastedWallMs: Math.max(slower.wastedWallMs, others.wastedWallMs),
  };
}

export function readRunLine(rows: StoredRun): RunLine {
  type Row = Pick<RunLine, 'runId' | 'appId' | 'job' | 'durationMs' | 'unchecked'>;
  const row = rows.store.get<Row & { startedAt: number | null; complete: number }>(
    `SELECT run_id AS runId, app_id AS appId, job, started_at AS startedAt, ended_at - started_at AS durationMs,
       gaps = '[]' AS complete, (SELECT count(*) FROM sw_scopes WHERE run = r.run AND unchecked != '[]') AS unchecked
     FROM sw_runs r WHERE run = ?`,
    rows.run,
  );
  if (!row) throw new Error(`Run ${rows.run} is not in the history`);
  const findings = readHeadlines(rows);
  return {
    ...row,
    startedAt: isoTime(row.startedAt),
    complete: row.complete === 1,
    ...wasteOfRun(findings),
    findings,
  };
}

export function readHeadlines(rows: StoredRun): Headline[] {
  return talliesOf(rows)
    .sort(worstFirst)
    .map(({ fingerprint, rule, cause, severity, cost }) => ({
      fingerprint,
      rule,
      cause,
      severity,
      wastedCoreMs: cost?.coreMs ?? 0,
      wastedWallMs: cost?.wallMs ?? 0,
    }));
}
