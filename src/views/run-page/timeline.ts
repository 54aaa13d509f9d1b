import type { QueryFacts, StageFacts } from '../../model/facts.js';
import { listOf, shorten } from '../../base/format.js';
import { sum } from '../../base/statistics.js';
import { isAggregate, isForeign, isWindow, labelOf, sourceOf } from '../../spark/plan/nodes.js';
import type { StoredRun } from '../../history/scope.js';
import { endOf, gapsIn, inOrder, merged, type Span } from '../spans.js';

export type Status = 'succeeded' | 'failed' | 'unfinished';

export interface StageBar extends Span {
  readonly id: number;
  readonly attempt: number;
  /** What it read and did, or else its call site. */
  readonly label: string;
  readonly status: Status;
  readonly plannedTasks: number | null;
  /** The first part of `ms`, before any of its tasks began. */
  readonly waitedMs: number;
  readonly hasFindings: boolean;
}

export interface Timeline {
  readonly ms: number;
  /** In order of start: those with findings, those that failed, and the longest. */
  readonly stages: readonly StageBar[];
  readonly otherStages: { readonly count: number; readonly spans: readonly Span[] };
  /** When none of the query's Spark jobs ran, between its first and its last. `spans` has the longest. */
  readonly gaps: { readonly count: number; readonly ms: number; readonly spans: readonly Span[] };
  /** Only the bundled engine times them. */
  readonly replans: { readonly count: number; readonly ms: number } | null;
}

const MOST_STAGES = 30;
/** A chart has no room to tell more apart. */
const MOST_SPANS = 150;

export const STATUS = `CASE WHEN error IS NOT NULL THEN 'failed' WHEN ended_at IS NULL THEN 'unfinished' ELSE 'succeeded' END`;

interface Times {
  readonly startedAt: number | null;
  readonly endedAt: number | null;
}

export function readTimeline(
  { store, run }: StoredRun,
  { scope, startedAt: origin }: { readonly scope: number; readonly startedAt: number },
  facts: QueryFacts,
  flagged: ReadonlySet<number | null>,
): Timeline {
  const attempts = store.many<Omit<StageBar, keyof Span | 'hasFindings'> & Times>(
    `SELECT stage_id AS id, attempt, coalesce(name, '') AS label, ${STATUS} AS status, planned_tasks AS plannedTasks,
       max(0, coalesce(launched_at - started_at, 0)) AS waitedMs,
       coalesce(started_at, launched_at) AS startedAt, ended_at AS endedAt
     FROM sw_stages INDEXED BY sw_stages_by_scope WHERE run = ? AND scope = ?`,
    run,
    scope,
  );
  const lastHeard = attempts.reduce(
    (last, { startedAt, endedAt }) => Math.max(last, endedAt ?? startedAt ?? last),
    origin + facts.ms,
  );
  const spanOf = ({ startedAt, endedAt }: Times): Span => {
    const start = Math.max(origin, startedAt ?? endedAt ?? lastHeard);
    return { startMs: start - origin, ms: Math.max(0, (endedAt ?? lastHeard) - start) };
  };

  const weight = ({ hasFindings, status }: StageBar): number =>
    2 * Number(hasFindings) + Number(status === 'failed');
  const bars = attempts
    .map(({ startedAt, endedAt, ...stage }) => ({
      ...stage,
      hasFindings: flagged.has(stage.id),
      ...spanOf({ startedAt, endedAt }),
    }))
    .sort((a, b) => weight(b) - weight(a) || b.ms - a.ms);
  const others = bars.splice(MOST_STAGES);
  const gaps = gapsIn(facts.jobs.filter((job) => job.startedAt !== null).map(spanOf));
  const ms = gaps.reduce((last, gap) => Math.max(last, endOf(gap)), lastHeard - origin);
  const replans = facts.engine.replanMillis();
  return {
    ms,
    stages: inOrder(bars).map((bar) => {
      const work = workOf(facts.stages.find((stage) => stage.id === bar.id));
      return { ...bar, label: shorten(work ?? bar.label, 200) };
    }),
    otherStages: { count: others.length, spans: merged(others, ms / MOST_SPANS) },
    gaps: {
      count: gaps.length,
      ms: sum(gaps.map((gap) => gap.ms)),
      spans: inOrder(gaps.sort((a, b) => b.ms - a.ms).slice(0, MOST_SPANS)),
    },
    replans: replans.length > 0 ? { count: replans.length, ms: sum(replans) } : null,
  };
}

/** "orders → SortMergeJoin, HashAggregate". Stages of one query all have the same call site, which tells less. */
function workOf(stage: StageFacts | undefined): string | undefined {
  const operators = stage?.fragment?.operators.toReversed() ?? [];
  // Fragments end at Spark's own exchanges. A vendor's are not among them, so its stages all look alike.
  if (operators.some(isForeign)) return undefined;
  const sources = new Set(operators.flatMap((node) => sourceOf(node) ?? []));
  const steps = new Set(
    operators.filter((node) => /Join/.test(node.name) || isAggregate(node) || isWindow(node)).map(labelOf),
  );
  return [listOf([...sources], 3), [...steps].join(', ')].filter(Boolean).join(' → ') || undefined;
}
