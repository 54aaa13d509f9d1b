/** Uncorrelated subqueries that give one value. They stay in their expression, and do not become joins. */
import type { DataType } from '../data-type.js';
import { argumentsOf, type Expression, newId, type SubqueryResult } from '../expressions/expression.js';
import type { LogicalPlan } from './plan.js';

export interface ScalarSubquery extends SubqueryResult {
  readonly plan: LogicalPlan;
}

export function scalarSubquery(plan: LogicalPlan, type: DataType): Expression {
  const subquery: ScalarSubquery = { id: newId(), plan };
  return { kind: 'subquery', subquery, type };
}

export function subqueriesIn(expression: Expression): ScalarSubquery[] {
  // Only scalarSubquery makes this kind of expression, so each one has its plan.
  if (expression.kind === 'subquery') return [expression.subquery as ScalarSubquery];
  return argumentsOf(expression).flatMap(subqueriesIn);
}
