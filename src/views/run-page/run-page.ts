/** What a run's page shows. Every list is bounded, and says how much it leaves out. */
import { worstFirst } from '../../model/finding.js';
import type { Tally } from '../../model/report.js';
import { maxBy } from '../../base/statistics.js';
import { UserError } from '../../base/user-error.js';
import { isForeign } from '../../spark/plan/nodes.js';
import { nodesOf } from '../../spark/plan/tree.js';
import { readFacts } from '../../history/facts/query.js';
import { IS_OPEN } from '../../history/runs/findings.js';
import { talliesOf } from '../../history/runs/problems.js';
import { uncheckedWarnings } from '../../history/runs/runs.js';
import { scopeOfPlainJob, type StoredRun } from '../../history/scope.js';
import { readRunLine, type RunLine } from '../runs/line.js';
import { shufflesOf, type Shuffles } from './shuffles.js';
import { inOrder, isoTime, type Span } from '../spans.js';
import { readTaskSizes, type TaskSizes } from './task-sizes.js';
import { readTimeline, STATUS, type Status, type Timeline } from './timeline.js';

export interface QueryBar extends Span {
  /** Spark's execution id, or `job-3` for a Spark job outside SQL. */
  readonly id: string;
  readonly label: string;
  readonly status: Status;
  readonly hasFindings: boolean;
}

export interface QueryDetail extends QueryBar {
  readonly startedAt: string | null;
  readonly description: string | null;
  readonly error: string | null;
  /** The plan has joins or exchanges that are not Spark's own, such as Photon's. */
  readonly vendorPlan: boolean;
  readonly timeline: Timeline;
  readonly taskSizes: readonly TaskSizes[];
  readonly shuffles: Shuffles;
  readonly initialPlan: string | null;
  /** Null if the plan never changed. */
  readonly finalPlan: string | null;
}

export interface RunPage extends Omit<RunLine, 'findings'> {
  readonly name: string;
  readonly attempt: string | null;
  readonly owner: string | null;
  readonly sparkVersion: string | null;
  readonly stages: number;
  /** Those that retention has removed included. */
  readonly tasks: number;
  readonly coreMs: number;
  readonly warnings: readonly string[];
  /** One for each problem, worst first. */
  readonly findings: { readonly count: number; readonly shown: readonly Tally[] };
  /** Those that ran a Spark job, failed or have a finding. */
  readonly queries: { readonly count: number; readonly shown: readonly QueryBar[] };
  readonly details: readonly QueryDetail[];
}

type Query = QueryBar & { readonly scope: number; readonly startedAt: number };

const MOST_FINDINGS = 30;
const MOST_WARNINGS = 20;
const MOST_QUERIES = 30;
const MOST_DETAILS = 4;

/** Beside the longest query, one with less than this share of its time tells nothing of the run. */
const MINOR_SHARE = 0.05;

/** The queries that went wrong or took a real part of the time, in the same order. */
export function notableOf<Bar extends QueryBar>(queries: readonly Bar[]): Bar[] {
  const longest = maxBy(queries, ({ ms }) => ms)?.ms ?? 0;
  return queries.filter(
    ({ hasFindings, status, ms }) => hasFindings || status !== 'succeeded' || ms >= MINOR_SHARE * longest,
  );
}

const idOf = (scope: number): string => (scope >= 0 ? String(scope) : `job-${scopeOfPlainJob(scope)}`);

/** @param only The id of the one query to show in detail, in place of those that matter most. */
export function readRunPage(rows: StoredRun, only?: string): RunPage {
  const tallies = talliesOf(rows).sort(worstFirst);
  const all = readQueries(rows, tallies);
  const ranked = all.filter((query) => query.didWork || query.hasFindings || query.status === 'failed');
  const detailed =
    only === undefined ? notableOf(ranked).slice(0, MOST_DETAILS) : all.filter(({ id }) => id === only);
  const line = readRunLine(rows);
  if (only !== undefined && detailed.length === 0)
    throw new UserError(`The history has no query ${only} of run ${line.runId}.`);

  const { gaps, ...heading } = readHeading(rows);
  return {
    ...line,
    ...heading,
    warnings: [...(JSON.parse(gaps) as string[]), ...uncheckedWarnings(rows)].slice(0, MOST_WARNINGS),
    findings: { count: tallies.length, shown: tallies.slice(0, MOST_FINDINGS) },
    queries: { count: ranked.length, shown: inOrder(ranked.slice(0, MOST_QUERIES)).map(barOf) },
    details: detailed.map((query) => readDetail(rows, query)),
  };
}

const barOf = ({ id, label, status, hasFindings, startMs, ms }: Query): QueryBar => ({
  id,
  label,
  status,
  hasFindings,
  startMs,
  ms,
});

type Heading = Pick<RunPage, 'name' | 'attempt' | 'owner' | 'sparkVersion' | 'stages' | 'tasks' | 'coreMs'>;

function readHeading({ store, run }: StoredRun): Heading & { gaps: string } {
  const heading = store.get<Heading & { gaps: string }>(
    `SELECT name, attempt, owner, spark_version AS sparkVersion, gaps,
       (SELECT count(DISTINCT stage_id) FROM sw_stages WHERE run = r.run) AS stages,
       (SELECT count(*) FROM sw_tasks WHERE run = r.run) +
         (SELECT total(pruned_tasks) FROM sw_task_detail WHERE run = r.run) AS tasks,
       (SELECT total(profile ->> 'coreMs') FROM sw_stages WHERE run = r.run) AS coreMs
     FROM sw_runs r WHERE run = ?`,
    run,
  );
  if (!heading) throw new Error(`Run ${run} is not in the history`);
  return heading;
}

/** First the query of each problem's worst finding, then those that failed, then the longest. */
function readQueries({ store, run }: StoredRun, tallies: readonly Tally[]): (Query & { didWork: boolean })[] {
  type Row = Omit<Query, 'id' | 'hasFindings'> & Record<'didWork' | 'hasFindings', number>;
  const rows = store.many<Row>(
    `WITH scopes AS (
       SELECT run, query_id AS scope, substr(description, 1, 200) AS label, started_at, ended_at, error
       FROM sw_queries WHERE run = ?
       UNION ALL SELECT run, scope, NULL, started_at, ended_at, error
       FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = ? AND scope < 0),
     timed AS (
       SELECT *, coalesce(started_at,
           (SELECT min(started_at) FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = s.run AND scope = s.scope),
           ended_at, (SELECT started_at FROM sw_runs WHERE run = s.run), 0) AS start
       FROM scopes s)
     SELECT scope, ${STATUS} AS status, start AS startedAt,
       max(0, start - coalesce((SELECT started_at FROM sw_runs WHERE run = t.run), min(start) OVER ())) AS startMs,
       max(0, coalesce(ended_at, (SELECT max(coalesce(ended_at, started_at))
         FROM sw_stages INDEXED BY sw_stages_by_scope WHERE run = t.run AND scope = t.scope), start) - start) AS ms,
       coalesce(label, (SELECT substr(name, 1, 200) FROM sw_stages INDEXED BY sw_stages_by_scope
         WHERE run = t.run AND scope = t.scope), '') AS label,
       EXISTS (SELECT 1 FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = t.run AND scope = t.scope) AS didWork,
       EXISTS (SELECT 1 FROM sw_findings WHERE run = t.run AND scope = t.scope AND ${IS_OPEN}) AS hasFindings
     FROM timed t`,
    run,
    run,
  );
  const ranks = new Map(tallies.map(({ query }, rank) => [query, tallies.length - rank] as const).reverse());
  const weight = ({ scope, status, hasFindings }: Row): number =>
    4 * (ranks.get(scope) ?? 0) + 2 * hasFindings + Number(status === 'failed');
  return rows
    .sort((a, b) => weight(b) - weight(a) || b.ms - a.ms)
    .map((row) => ({ ...row, id: idOf(row.scope), didWork: !!row.didWork, hasFindings: !!row.hasFindings }));
}

function readDetail(rows: StoredRun, query: Query): QueryDetail {
  const { store, run } = rows;
  const facts = readFacts(rows, query.scope);
  const flagged = new Set(
    store
      .all<{ stage: number | null }>(
        `SELECT finding ->> 'stage' AS stage FROM sw_findings WHERE run = ? AND scope = ? AND ${IS_OPEN}`,
        run,
        query.scope,
      )
      .map(({ stage }) => stage),
  );
  const plans = store.get<Pick<QueryDetail, 'initialPlan' | 'finalPlan'>>(
    'SELECT initial_plan AS initialPlan, final_plan AS finalPlan FROM sw_queries WHERE run = ? AND query_id = ?',
    run,
    query.scope,
  );
  return {
    ...barOf(query),
    startedAt: isoTime(query.startedAt),
    description: facts.description,
    error: facts.id === null ? (facts.jobs[0]?.error ?? null) : facts.error,
    vendorPlan: facts.plan !== undefined && nodesOf(facts.plan).some(isForeign),
    timeline: readTimeline(rows, query, facts, flagged),
    taskSizes: readTaskSizes(rows, facts.stages, flagged),
    shuffles: shufflesOf(facts),
    initialPlan: plans?.initialPlan ?? null,
    finalPlan: plans?.finalPlan ?? null,
  };
}
