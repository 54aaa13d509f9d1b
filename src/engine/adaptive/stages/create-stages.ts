/** Cuts a plan into query stages at its exchanges. */
import { EXCHANGE_REUSE } from '../../../spark/settings/conf.js';
import {
  childOf,
  isExchange,
  mapChildren,
  newNodeId,
  nodesOf,
  type PhysicalPlan,
  type QueryPlan,
  type QueryStage,
  stagesIn,
} from '../../physical/plan.js';
import { exchangeIdentity } from './exchange-identity.js';

const identities = new WeakMap<QueryStage, string>();

/** The stages whose output this part of a plan reads, or prunes its files by. */
export function inputStages(plan: PhysicalPlan): (QueryStage | undefined)[] {
  const pruners = nodesOf(plan).flatMap((node) => (node.kind === 'fileScan' ? node.pruners : []));
  return [...stagesIn(plan), ...pruners.map(({ stage }) => stage)];
}

/**
 * Turns each exchange whose inputs have finished into a stage, and adds that stage to the query. Without AQE, waiting
 * for the inputs has no use, so it is enough that they are stages.
 */
export function createStages(
  original: PhysicalPlan,
  query: QueryPlan,
  optimize: (plan: PhysicalPlan) => PhysicalPlan,
): PhysicalPlan {
  const { stages, settings, isAdaptive } = query;
  const plan = mapChildren(original, (child) => createStages(child, query, optimize));
  if (plan.kind === 'fileScan') {
    const pruners = plan.pruners.map((pruner) => ({
      ...pruner,
      stage: stages.find(({ exchange }) => exchange.id === pruner.exchangeId),
    }));
    return { ...plan, pruners };
  }
  if (!isExchange(plan)) return plan;
  const input = childOf(plan);
  if (
    nodesOf(input).some(isExchange) ||
    !inputStages(input).every((stage) => (isAdaptive ? stage?.result : stage))
  )
    return plan;

  const identity = exchangeIdentity(plan);
  const reuses = settings.get(EXCHANGE_REUSE)
    ? stages.find((stage) => identities.get(stage) === identity && !(stage.reuses ?? stage).isCancelled)
    : undefined;
  const stage = {
    id: stages.length,
    exchange: reuses ? plan : mapChildren(plan, optimize),
    reuses,
    result: reuses?.result,
  };
  identities.set(stage, identity);
  stages.push(stage);
  const logical = nodesOf(plan).find((node) => node.logical)?.logical;
  return { kind: 'stage', stage, id: newNodeId(), children: [], output: plan.output, logical };
}

/**
 * Creates every stage at once, for a query without AQE. A scan may need a broadcast from further right in the plan,
 * which takes another pass.
 */
export function createAllStages(query: QueryPlan): void {
  for (let known = -1; known < query.stages.length;) {
    known = query.stages.length;
    query.current = createStages(query.current, query, (plan) => plan);
  }
}
