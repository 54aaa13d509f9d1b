/**
 * Plans a query from what its finished stages have measured. The first plan is made in the same way, with no
 * measurements.
 */
import type { Decline } from '../../../spark/events/engine-evidence.js';
import { EXCLUDED_ADAPTIVE_RULES, FORCE_SKEW_JOIN } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import type { LogicalPlan } from '../../logical/plan.js';
import {
  countShuffles,
  type PhysicalPlan,
  type QueryPlan,
  type Sink,
  stagesIn,
} from '../../physical/plan.js';
import { planQuery } from '../../physical/planner/planner.js';
import type { Execution } from '../../scheduler/execution.js';
import { skewedJoinsIn, splitSkewedJoins } from '../shuffle-reads/skew-join.js';
import { simplifyFewRows } from './few-rows.js';
import { isOverLimit, sidesOverLimit, withoutOversizedBroadcasts } from './memory-limit.js';
import { propagateEmpty } from './propagate-empty.js';
import { sideFacts } from './side-facts.js';
import { stageFacts, startedParts } from './started-parts.js';

export function initialPlan(logical: LogicalPlan, settings: Settings, sink: Sink): PhysicalPlan {
  const started = new Map<LogicalPlan, PhysicalPlan>();
  return planQuery(logical, { settings, sink, started, factsOf: sideFacts(started, new Set(), settings) });
}

/** Plans the query again, and adopts the new plan unless it costs more. */
export function replan(query: QueryPlan, execution: Execution): void {
  const began = performance.now();
  const { settings, sink, current, stages } = query;
  const declines: Decline[] = [];
  const log = (decline: Decline): void => void declines.push(decline);

  const started = startedParts(withoutOversizedBroadcasts(current, settings));
  const nonEmpty = settings.get(EXCLUDED_ADAPTIVE_RULES).includes('AQEPropagateEmptyRelation')
    ? query.logical
    : propagateEmpty(query.logical, (node) => stageFacts(started, node));
  const logical = simplifyFewRows(nonEmpty, started);
  const factsOf = sideFacts(started, sidesOverLimit(stages, settings), settings, log);
  const candidate = splitSkewedJoins(planQuery(logical, { settings, sink, started, factsOf }), settings, log);

  const verdict = judge(candidate, current, settings);
  if (verdict.adopted) Object.assign(query, { logical, current: candidate });
  execution.reportReplan({ millis: performance.now() - began, ...verdict });
  if (verdict.adopted) for (const decline of declines) execution.reportDecline(decline);
}

/**
 * Spark's cost is the number of shuffles still to run. Only the memory limit or a forced skew split justifies an
 * extra shuffle.
 */
function judge(
  candidate: PhysicalPlan,
  current: PhysicalPlan,
  settings: Settings,
): { adopted: boolean; reason: string } {
  if (stagesIn(current).some((stage) => isOverLimit(stage, settings)))
    return { adopted: true, reason: 'a broadcast is over the memory limit' };
  const moreSplits = settings.get(FORCE_SKEW_JOIN)
    ? skewedJoinsIn(candidate).length - skewedJoinsIn(current).length
    : 0;
  if (moreSplits !== 0)
    return {
      adopted: moreSplits > 0,
      reason: `the new plan splits ${moreSplits > 0 ? 'more' : 'fewer'} skewed joins`,
    };
  const [after, before] = [countShuffles(candidate), countShuffles(current)];
  return {
    adopted: after <= before,
    reason: `shuffles left to run: ${after} in the new plan, ${before} in the old`,
  };
}
