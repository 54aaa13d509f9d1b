import type { JobFacts, QueryFacts } from '../../../model/facts.js';
import type { Figure } from '../../../model/finding.js';
import { formatMs, formatShare, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import { isBroadcast } from '../../../spark/plan/nodes.js';
import { distinctNodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { estimated, measured } from '../../findings/figures.js';
import { placeOf } from '../../findings/place.js';
import { replanRemedy } from './replan-remedy.js';
import { defineRule, threshold } from '../../rule.js';

/**
 * The driver spends much of a query re-planning. Spark does not time a re-plan, but none of the
 * query's jobs can start during one, so the gaps between them are an upper bound. The bundled engine times each.
 */
export const replanOverhead = defineRule({
  name: 'replan-overhead',
  needsSparkPlan: false,
  thresholds: {
    minReplans: threshold(
      8,
      'A cold JVM or one slow broadcast makes a few long gaps. Re-planning makes many.',
    ),
    minMs: threshold(5000, 'Short queries spend a large share between jobs, and nobody waits for them.'),
    minShare: threshold(0.3, 'Queries with many stages and real work stay near 15%.'),
  },
  check(query, { minReplans, minMs, minShare }) {
    const { plan, planVersions } = query;
    if (!plan) return [];
    const timed = query.engine.replanMillis();
    const { pauses, ms, replans, wait, evidence } =
      timed.length > 0 ? measuredOverhead(timed) : estimatedOverhead(query, plan);
    if (replans < minReplans || pauses.length < minReplans) return [];

    // One long pause is something else, such as a file listing, so the verdict has to stand without it.
    const recurring = Math.min(ms, sum(pauses.toSorted((a, b) => b - a).slice(1)));
    if (recurring < minMs || recurring / query.ms < minShare) return [];

    const nodes = planVersions.at(-1)?.nodes ?? 0;
    return [
      {
        cause: null,
        stage: null,
        summary:
          `${wait} during ${formatShare(ms / query.ms)} of this query (${formatMs(ms)}). ` +
          `AQE re-planned ${plural(replans, 'time')}, each time over a plan of about ${plural(nodes, 'operator')}.`,
        place: { ...placeOf(query, query.stages[0], plan), node: null },
        impact: {
          kind: 'waste',
          cost: { wallMs: ms, coreMs: ms * query.cores, upperBound: true },
          stageMs: ms,
          shareOfWork: 0,
        },
        evidence: {
          replanMs: evidence.replanMs,
          queryMs: measured('Whole query', query.ms, 'ms'),
          ...evidence.counts,
          planNodes: measured('Operators in the plan', nodes, 'count'),
          planBytes: measured(
            'All plan versions',
            sum(planVersions.map((version) => version.bytes)),
            'bytes',
          ),
        },
        remedy: replanRemedy(query, plan),
      },
    ];
  },
});

interface Overhead {
  readonly pauses: readonly number[];
  readonly ms: number;
  readonly replans: number;
  /** Starts the summary. */
  readonly wait: string;
  readonly evidence: { readonly replanMs: Figure; readonly counts: Readonly<Record<string, Figure>> };
}

function measuredOverhead(pauses: readonly number[]): Overhead {
  const [ms, replans] = [sum(pauses), pauses.length];
  return {
    pauses,
    ms,
    replans,
    wait: 'The driver was re-planning',
    evidence: {
      replanMs: measured('Re-planning', ms, 'ms'),
      counts: { replans: measured('Re-plans', replans, 'count') },
    },
  };
}

function estimatedOverhead(query: QueryFacts, plan: PlanNode): Overhead {
  const pauses = gapsBetween(query.jobs);
  const ms = sum(pauses) - broadcastBuildMs(query, plan);
  const replans = query.planVersions.length - 1;
  return {
    pauses,
    ms,
    replans,
    wait: 'The executors waited for the driver',
    evidence: {
      replanMs: estimated('Re-planning, at most', ms, 'ms'),
      counts: {
        gaps: measured('Gaps between jobs', pauses.length, 'count'),
        replans: measured('Plan updates', replans, 'count'),
      },
    },
  };
}

/** The stretches, after the first job began, in which none was running. */
function gapsBetween(jobs: readonly JobFacts[]): number[] {
  const spans = jobs
    .flatMap(({ startedAt, endedAt }) =>
      startedAt === null ? [] : [{ start: startedAt, end: endedAt ?? Infinity }],
    )
    .sort((a, b) => a.start - b.start);
  const gaps: number[] = [];
  let busyUntil = spans[0]?.start ?? 0;
  for (const { start, end } of spans) {
    if (start > busyUntil) gaps.push(start - busyUntil);
    busyUntil = Math.max(busyUntil, end);
  }
  return gaps;
}

/** The driver also builds broadcasts between jobs, and that it does time. */
function broadcastBuildMs(query: QueryFacts, plan: PlanNode): number {
  const broadcasts = distinctNodesOf(plan).filter(isBroadcast);
  return sum(
    broadcasts.flatMap((node) =>
      ['time to build', 'time to broadcast'].map((name) => query.metric(node, name) ?? 0),
    ),
  );
}
