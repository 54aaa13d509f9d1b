/** Unlike Spark, the engine abandons a broadcast whose rows turn out too large to hold in every worker. */
import { BROADCAST_MEMORY_LIMIT } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import type { LogicalPlan } from '../../logical/plan.js';
import {
  childOf,
  mapChildren,
  newNodeId,
  nodesOf,
  type PhysicalPlan,
  type QueryStage,
} from '../../physical/plan.js';
import { total } from '../../shuffle/map-output.js';

export function isOverLimit({ exchange, result }: QueryStage, settings: Settings): boolean {
  // Neither a join without keys nor NOT IN has a shuffled form.
  if (exchange.kind !== 'broadcast' || exchange.keys.length === 0 || exchange.nullAware || !result)
    return false;
  return total(result.outputs.map(({ dataSize }) => dataSize)) > settings.get(BROADCAST_MEMORY_LIMIT);
}

/** The sides of joins that must never be broadcast again. */
export function sidesOverLimit(stages: readonly QueryStage[], settings: Settings): Set<LogicalPlan> {
  const oversized = stages.filter((stage) => isOverLimit(stage, settings));
  return new Set(
    oversized.flatMap(({ exchange }) => nodesOf(exchange).find((node) => node.logical)?.logical ?? []),
  );
}

/** Drops each oversized broadcast, and keeps the finished stages that fed it. */
export function withoutOversizedBroadcasts(plan: PhysicalPlan, settings: Settings): PhysicalPlan {
  if (plan.kind === 'stage' && isOverLimit(plan.stage, settings))
    return reopened(childOf(plan.stage.exchange));
  return mapChildren(plan, (child) => withoutOversizedBroadcasts(child, settings));
}

/** These operators run again, so they get new metrics, and their next stage decides again how to read its shuffles. */
function reopened(plan: PhysicalPlan): PhysicalPlan {
  if (plan.kind === 'stage') return plan;
  return plan.kind === 'shuffleRead' ? childOf(plan) : { ...mapChildren(plan, reopened), id: newNodeId() };
}
