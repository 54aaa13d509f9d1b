import { collapseProjects } from './collapse-projects.js';
import { foldConstants } from './fold-constants.js';
import { type LogicalPlan, outputOf } from './plan.js';
import { pruneColumns } from './prune-columns.js';
import { pushFilters } from './push-filters.js';
import { splitDistinct } from './split-distinct.js';

const RULES: readonly ((plan: LogicalPlan) => LogicalPlan)[] = [
  splitDistinct,
  pushFilters,
  (plan) => pruneColumns(plan, outputOf(plan)),
  collapseProjects,
  foldConstants,
];

export function optimize(plan: LogicalPlan): LogicalPlan {
  return RULES.reduce((current, rule) => rule(current), plan);
}
