import { shorten } from '../../base/format.js';
import { sum } from '../../base/statistics.js';
import type { StoredRun } from '../../history/scope.js';
import { endOf } from '../../model/account/core-timeline.js';
import type { QueryFacts } from '../../model/facts/query-facts.js';
import { stageLabelOf } from '../../model/facts/stage-label.js';
import { isAnonymous } from '../../spark/events/call-sites.js';
import type { Span } from '../schemas/common.js';
import type { StageBar, Timeline } from '../schemas/pages/charts.js';
import { gapsIn, inOrder, merged } from '../spans.js';

const MAX_STAGES = 30;
/** A chart is too narrow to show more spans apart. */
const MAX_SPANS = 150;

interface Times {
  readonly startedAt: number | null;
  readonly endedAt: number | null;
}

export function readTimeline(
  { store, run }: StoredRun,
  { scope, startedAt: origin }: { readonly scope: number; readonly startedAt: number },
  facts: QueryFacts,
  stagesWithFindings: ReadonlySet<number | null>,
): Timeline {
  const attempts = store.many<Omit<StageBar, keyof Span | 'hasFindings'> & Times>(
    `SELECT stage_id AS id, attempt, coalesce(name, '') AS label, status, planned_tasks AS plannedTasks,
       max(0, launched_at - started_at) AS waitedMs,
       coalesce(started_at, launched_at) AS startedAt, ended_at AS endedAt
     FROM sw_stages INDEXED BY sw_stages_by_scope WHERE run = ? AND scope = ?`,
    run,
    scope,
  );
  const lastKnownTime = attempts.reduce(
    (last, { startedAt, endedAt }) => Math.max(last, endedAt ?? startedAt ?? last),
    origin + facts.ms,
  );
  const spanOf = ({ startedAt, endedAt }: Times): Span => {
    const start = Math.max(origin, startedAt ?? endedAt ?? lastKnownTime);
    return { startMs: start - origin, ms: Math.max(0, (endedAt ?? lastKnownTime) - start) };
  };

  const weight = ({ hasFindings, status }: StageBar): number =>
    2 * Number(hasFindings) + Number(status === 'failed');
  const bars = attempts
    .map(({ startedAt, endedAt, ...stage }) => ({
      ...stage,
      hasFindings: stagesWithFindings.has(stage.id),
      ...spanOf({ startedAt, endedAt }),
    }))
    .sort((a, b) => weight(b) - weight(a) || b.ms - a.ms);
  const others = bars.splice(MAX_STAGES);
  const gaps = gapsIn(facts.jobs.filter((job) => job.startedAt !== null).map(spanOf));
  const ms = gaps.reduce((last, gap) => Math.max(last, endOf(gap)), lastKnownTime - origin);
  const replans = facts.engine.replanMillis();
  return {
    ms,
    stages: inOrder(bars).map((bar) => {
      const stage = facts.stages.find(({ id }) => id === bar.id);
      return {
        ...bar,
        label: (stage && stageLabelOf(stage)) ?? (isAnonymous(bar.label) ? '' : shorten(bar.label, 200)),
      };
    }),
    otherStages: { count: others.length, spans: merged(others, ms / MAX_SPANS) },
    gaps: {
      count: gaps.length,
      ms: sum(gaps.map((gap) => gap.ms)),
      spans: inOrder(gaps.sort((a, b) => b.ms - a.ms).slice(0, MAX_SPANS)),
    },
    replans: replans.length > 0 ? { count: replans.length, ms: sum(replans) } : null,
  };
}
