/** Subqueries as the joins that Spark makes of them. */
import { BOOLEAN } from '../../data-type.js';
import {
  type Attribute,
  attributesOf,
  call,
  type Expression,
  inline,
  passThrough,
  sizeOf,
} from '../../expressions/expression.js';
import { isDeterministic, isNullable } from '../../expressions/functions/catalog.js';
import type { JoinType } from '../../sql/ast.js';
import { joinKeys } from '../join-keys.js';
import { maxRows } from '../max-rows.js';
import { MAX_INLINED_SIZE } from '../optimizer/operators/collapse-projects.js';
import { pruneColumns } from '../optimizer/operators/prune-columns.js';
import { pushLimits } from '../optimizer/operators/push-limits.js';
import { isUniqueOn } from '../optimizer/operators/remove-redundant-work.js';
import { expressionsOf } from '../plan-expressions.js';
import { join, type Logical, type LogicalPlan, outputOf, project } from '../plan.js';
import type { Lifted, Subquery } from './correlation.js';
import { joinDomain } from './domain-join.js';
import { liftAsKeys, liftCorrelation } from './lift-correlation.js';
import { splitSummary } from './per-key.js';

/** Returns a plan without parameters, and the conditions that pair its rows with those of `outer`. */
export function decorrelate(subquery: Subquery, outer: LogicalPlan): Lifted {
  const plan = pushLimits(subquery.plan);
  const lifted = liftCorrelation(plan, attributesOf(subquery.parameters));
  return lifted ? withArguments(lifted, subquery) : joinDomain({ ...subquery, plan }, outer);
}

function withArguments({ plan, conditions }: Lifted, { parameters }: Subquery): Lifted {
  return { plan, conditions: conditions.map((condition) => inline(condition, parameters)) };
}

function joinTo(
  left: LogicalPlan,
  type: JoinType,
  { plan, conditions }: Lifted,
  { hint, parameters }: Subquery,
): Logical<'join'> {
  const fromSubquery = parameters.length > 0 ? 'correlated' : 'uncorrelated';
  return { ...join(left, type, plan, conditions), hints: { right: hint }, fromSubquery };
}

/** Adds the value of a correlated scalar subquery as the column `attribute`. */
export function joinScalar(outer: LogicalPlan, subquery: Subquery, attribute: Attribute): LogicalPlan {
  const { plan, parameters } = subquery;
  const withValue = (joined: LogicalPlan, value: Expression): LogicalPlan =>
    project(joined, [...outputOf(outer).map(passThrough), { value: inline(value, parameters), attribute }]);

  const summary = asSummary(pushLimits(plan));
  if (summary) {
    const lifted = liftAsKeys(summary.bare, attributesOf(parameters));
    const groups = lifted
      ? withArguments(lifted, subquery)
      : joinDomain({ ...subquery, plan: summary.bare }, outer, true);
    return withValue(joinTo(outer, 'LeftOuter', groups, subquery), summary.value);
  }
  const joined = joinTo(outer, 'LeftOuter', decorrelate(subquery, outer), subquery);
  const hasOneMatch = maxRows(plan) <= 1 || isUniqueOn(joined.right, joinKeys(joined).keys.right);
  return withValue(hasOneMatch ? joined : { ...joined, type: 'LeftSingle' }, {
    ...outputOf(plan)[0]!,
    nullable: true,
  });
}

/**
 * Treats a subquery as one value, computed from the calls of an aggregate without keys. A HAVING that fails makes the
 * value NULL.
 */
function asSummary(subquery: LogicalPlan): { bare: Logical<'aggregate'>; value: Expression } | undefined {
  let value: Expression = outputOf(subquery)[0]!;
  let plan = subquery;
  for (; plan.kind === 'project' || plan.kind === 'filter'; plan = plan.child) {
    if (!expressionsOf(plan).every(isDeterministic) || sizeOf(value) > MAX_INLINED_SIZE) return undefined;
    value =
      plan.kind === 'project' ? inline(value, plan.columns) : call('case', value.type, plan.condition, value);
  }
  if (plan.kind !== 'aggregate' || plan.keys.length > 0) return undefined;
  const { bare, results } = splitSummary(plan);
  return { bare, value: inline(value, results) };
}

export interface Test extends Subquery {
  /** IN compares each operand with its column. EXISTS has neither. */
  readonly operands: readonly Expression[];
  readonly columns: readonly Expression[];
  /** Makes a comparison with NULL a match, so that NOT IN is not true for that row. */
  readonly matchesUnknown: boolean;
}

/**
 * Keeps the rows of `outer` that have a match, or those that have none, or adds a column that says whether each row
 * has one.
 */
export function joinTest(
  outer: LogicalPlan,
  test: Test,
  outcome: 'LeftSemi' | 'LeftAnti' | Attribute,
): LogicalPlan {
  const read = test.operands.length > 0 ? test.plan : pruneColumns(withoutLimit(test.plan), []);
  const { plan, conditions } = decorrelate({ ...test, plan: read }, outer);
  const equalities = test.operands.map((operand, i) => {
    const equality = call('=', BOOLEAN, operand, test.columns[i]!);
    const mayBeUnknown = test.matchesUnknown && isNullable(equality);
    return mayBeUnknown ? call('or', BOOLEAN, equality, call('isnull', BOOLEAN, equality)) : equality;
  });
  const matching = { plan, conditions: [...equalities, ...conditions] };
  if (typeof outcome === 'string') return joinTo(outer, outcome, matching, test);
  return { ...joinTo(outer, 'ExistenceJoin', matching, test), exists: outcome };
}

/** One row is enough for EXISTS. */
function withoutLimit(plan: LogicalPlan): LogicalPlan {
  return plan.kind === 'limit' && plan.limit > 0 && !plan.offset ? plan.child : plan;
}
