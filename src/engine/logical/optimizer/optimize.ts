import { type LogicalPlan, outputOf } from '../plan.js';
import { evaluateLocally } from './constants/evaluate-locally.js';
import { foldConstants } from './constants/fold-constants.js';
import { readDatetimeWords } from './constants/read-datetime-words.js';
import { factorDisjunctions } from './filters/factor-disjunctions.js';
import { inferFilters } from './filters/infer-filters.js';
import { pruneFilters } from './filters/prune-filters.js';
import { pushFilters } from './filters/push-filters.js';
import { pushSemiJoins } from './filters/push-semi-joins.js';
import { collapseProjects } from './operators/collapse-projects.js';
import { collapseRepartitions } from './operators/collapse-repartitions.js';
import { collapseWindows } from './operators/collapse-windows.js';
import { pruneColumns } from './operators/prune-columns.js';
import { pushLimits } from './operators/push-limits.js';
import { removeRedundantWork } from './operators/remove-redundant-work.js';
import { removeSorts } from './operators/remove-sorts.js';
import { reorderJoins } from './operators/reorder-joins.js';
import { inlineLoneCtes } from './operators/share-ctes.js';
import { splitDistinct } from './operators/split-distinct.js';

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
