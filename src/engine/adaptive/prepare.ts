/** From an analyzed query to its first physical plan. */
import { AQE_ENABLED } from '../../spark/settings/conf.js';
import type { Settings } from '../../spark/settings/settings.js';
import { optimize } from '../logical/optimizer/optimize.js';
import type { LogicalPlan } from '../logical/plan.js';
import { isExchange, nodesOf, type QueryPlan, type Sink } from '../physical/plan.js';
import { subqueriesOf } from '../physical/subqueries.js';
import { reorderJoinsByCost } from '../statistics/reorder-joins.js';
import { propagateEmpty } from './replan/propagate-empty.js';
import { initialPlan } from './replan/replan.js';
import { createAllStages } from './stages/create-stages.js';

export function prepare(analyzed: LogicalPlan, settings: Settings, sink: Sink = 'driver'): QueryPlan {
  const logical = reorderJoinsByCost(propagateEmpty(optimize(analyzed)), settings);
  const initial = initialPlan(logical, settings, sink);
  const nodes = nodesOf(initial);
  const subqueries = [...new Set(nodes.flatMap(subqueriesOf))].map((subquery) => ({
    subquery,
    plan: prepare(subquery.plan, settings),
  }));

  // Without an exchange, no stage is measured during the run, so AQE has nothing to adapt to.
  const measures =
    subqueries.length > 0 ||
    nodes.some((node) => isExchange(node) || (node.kind === 'cacheScan' && node.table.plan.isAdaptive));
  const isAdaptive = settings.get(AQE_ENABLED) && measures;
  const query: QueryPlan = {
    settings,
    sink,
    isAdaptive,
    initial,
    subqueries,
    stages: [],
    logical,
    current: initial,
    phase: 'stages',
  };
  if (!isAdaptive) createAllStages(query);
  return query;
}
