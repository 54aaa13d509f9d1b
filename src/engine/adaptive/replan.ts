/** Planning with what the stages so far have measured. Before the first stage, that is nothing. */
import { ADAPTIVE_BROADCAST_THRESHOLD, BROADCAST_THRESHOLD } from '../../spark/conf.js';
import type { Settings } from '../../spark/settings.js';
import { estimateSize } from '../logical/estimate-size.js';
import type { LogicalPlan } from '../logical/plan.js';
import {
  childOf,
  countShuffles,
  nodesOf,
  type PhysicalPlan,
  type QueryStage,
  stagesIn,
} from '../physical/plan.js';
import { type PlanningContext, planQuery } from '../physical/planner.js';
import { shufflePartitions } from '../settings.js';
import { dynamicJoinHint } from './dynamic-join-selection.js';
import { isOverLimit, sidesOverLimit, withoutOversizedBroadcasts } from './memory-limit.js';

type Started = PlanningContext['started'];

export function initialPlan(logical: LogicalPlan, settings: Settings): PhysicalPlan {
  return planQuery(logical, planningContext(new Map(), new Set(), settings));
}

/** Spark's cost is the number of shuffles still to run. Only the memory limit is worth one more. */
export function replan(
  logical: LogicalPlan,
  current: PhysicalPlan,
  stages: readonly QueryStage[],
  settings: Settings,
): PhysicalPlan {
  const started = startedParts(withoutOversizedBroadcasts(current, settings));
  const candidate = planQuery(logical, planningContext(started, sidesOverLimit(stages, settings), settings));
  const mustChange = stagesIn(current).some((stage) => isOverLimit(stage, settings));
  return mustChange || countShuffles(candidate) <= countShuffles(current) ? candidate : current;
}

/** A stage stands for its logical node, together with what is above it of that node: a final aggregate, say. */
function startedParts(plan: PhysicalPlan): Started {
  const leadsToStage = (node: PhysicalPlan): boolean =>
    node.kind === 'stage' ||
    (node.children.length === 1 && childOf(node).logical === node.logical && leadsToStage(childOf(node)));
  // Parents come last here, so that the highest node of each part wins.
  const parts = nodesOf(plan).reverse().filter(leadsToStage);
  return new Map(parts.flatMap((node) => (node.logical ? [[node.logical, node]] : [])));
}

function planningContext(
  started: Started,
  overLimit: ReadonlySet<LogicalPlan>,
  settings: Settings,
): PlanningContext {
  const measured = (node: LogicalPlan): number | undefined => {
    const part = started.get(node);
    return part && stagesIn(part)[0]?.result?.dataSize;
  };
  const stageOf = (node: LogicalPlan, kind: QueryStage['exchange']['kind']): QueryStage | undefined => {
    const part = started.get(node);
    return part?.kind === 'stage' && part.stage.exchange.kind === kind ? part.stage : undefined;
  };

  const factsOf: PlanningContext['factsOf'] = (join, side) => {
    const sizes = {
      left: stageOf(join.left, 'shuffle')?.result?.reducerSizes,
      right: stageOf(join.right, 'shuffle')?.result?.reducerSizes,
    };
    const dynamic = dynamicJoinHint(join.type, side, sizes, settings);
    const isMeasured = measured(join[side]) !== undefined;
    return {
      size: estimateSize(join[side], measured),
      broadcastThreshold: settings.get(isMeasured ? ADAPTIVE_BROADCAST_THRESHOLD : BROADCAST_THRESHOLD),
      hint: overLimit.has(join[side])
        ? 'merge'
        : (join.hints[side] ?? ('declined' in dynamic ? undefined : dynamic.hint)),
      isBroadcastStage: stageOf(join[side], 'broadcast') !== undefined,
    };
  };
  return { shufflePartitions: shufflePartitions(settings), started, factsOf };
}
