import { collapseProjects } from './collapse-projects.js';
import { collapseRepartitions } from './collapse-repartitions.js';
import { collapseWindows } from './collapse-windows.js';
import { evaluateLocally } from './evaluate-locally.js';
import { factorDisjunctions } from './factor-disjunctions.js';
import { foldConstants } from './fold-constants.js';
import { inferFilters } from './infer-filters.js';
import { type LogicalPlan, outputOf } from './plan.js';
import { pruneColumns } from './prune-columns.js';
import { pruneFilters } from './prune-filters.js';
import { pushFilters } from './push-filters.js';
import { pushLimits } from './push-limits.js';
import { pushSemiJoins } from './push-semi-joins.js';
import { readDatetimeWords } from './read-datetime-words.js';
import { removeRedundantWork } from './remove-redundant-work.js';
import { removeSorts } from './remove-sorts.js';
import { reorderJoins } from './reorder-joins.js';
import { inlineLoneCtes } from './share-ctes.js';
import { splitDistinct } from './split-distinct.js';

const narrow = (plan: LogicalPlan): LogicalPlan => collapseProjects(pruneColumns(plan, outputOf(plan)));

/** Spark repeats its rules until the plan settles. This order reaches such a plan in one pass. */
const RULES: readonly ((plan: LogicalPlan) => LogicalPlan)[] = [
  readDatetimeWords,
  inlineLoneCtes,
  foldConstants,
  evaluateLocally,
  collapseProjects,
  factorDisjunctions,
  pushFilters,
  reorderJoins,
  narrow,
  pushSemiJoins,
  pushFilters,
  inferFilters,
  pushLimits,
  removeSorts,
  narrow,
  collapseWindows,
  removeRedundantWork,
  splitDistinct,
  narrow,
  collapseRepartitions,
  pushLimits,
  collapseProjects,
  foldConstants,
  pruneFilters,
  evaluateLocally,
];

export function optimize(plan: LogicalPlan): LogicalPlan {
  return RULES.reduce((current, rule) => rule(current), plan);
}
