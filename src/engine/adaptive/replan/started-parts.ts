/** The parts of a logical plan that have become stages, and what those have measured. */
import type { LogicalPlan } from '../../logical/plan.js';
import { childOf, nodesOf, type PhysicalPlan, type QueryStage, stagesIn } from '../../physical/plan.js';
import type { PlanningContext } from '../../physical/planner/planner.js';
import type { Measure } from '../../statistics/estimate-size.js';
import type { StageFacts } from './propagate-empty.js';

export type Started = PlanningContext['started'];

/**
 * A stage stands for its logical node, together with the node's operators above the exchange, such as a final
 * aggregate.
 */
export function startedParts(plan: PhysicalPlan): Started {
  const leadsToStage = (node: PhysicalPlan): boolean =>
    node.kind === 'stage' ||
    (node.children.length === 1 && childOf(node).logical === node.logical && leadsToStage(childOf(node)));
  // Parents come last here, so that the highest node of each part wins.
  const parts = nodesOf(plan).reverse().filter(leadsToStage);
  return new Map(parts.flatMap((node) => (node.logical ? [[node.logical, node]] : [])));
}

/** The stage that outputs exactly the node's rows. */
export function stageOf(started: Started, node: LogicalPlan): QueryStage | undefined {
  const part = started.get(node);
  return part?.kind === 'stage' ? part.stage : undefined;
}

export function measure(started: Started, node: LogicalPlan): Measure | undefined {
  const part = started.get(node);
  const result = part && stagesIn(part)[0]!.result;
  return result && { size: result.dataSize, rows: result.rows };
}

export function stageFacts(started: Started, node: LogicalPlan): StageFacts | undefined {
  const part = started.get(node);
  if (!part) return undefined;
  // An aggregate with keys outputs rows if and only if its input has rows.
  const source = part.kind === 'finalAggregate' && part.keys.length > 0 ? childOf(part) : part;
  const result = source.kind === 'stage' ? source.stage.result : undefined;
  return {
    hasRows: result && result.rows > 0,
    rejectsAll: result?.rejectsAll,
    isStage: part === source,
    isBroadcast: stageOf(started, node)?.exchange.kind === 'broadcast',
  };
}
