/** What the two ways of decorrelating a subquery take and return. */
import type { Position } from '../../../spark/sql/sql-error.js';
import {
  type Attribute,
  type Expression,
  includes,
  type Named,
  references,
} from '../../expressions/expression.js';
import { expressionsOf } from '../plan-expressions.js';
import { inputsOf, type JoinHint, type LogicalPlan } from '../plan.js';

export interface Subquery {
  readonly plan: LogicalPlan;
  /** The attributes by which `plan` reads the row of the outer query, each with its value there. */
  readonly parameters: readonly Named[];
  readonly hint?: JoinHint;
  readonly position: Position;
}

/** A subquery that has stopped reading the outer row, and the join conditions that match it to that row. */
export interface Lifted {
  readonly plan: LogicalPlan;
  readonly conditions: readonly Expression[];
}

export function isCorrelated(plan: LogicalPlan, parameters: readonly Attribute[]): boolean {
  const reads = expressionsOf(plan).flatMap(references);
  return (
    reads.some((attribute) => includes(parameters, attribute)) ||
    inputsOf(plan).some((input) => isCorrelated(input, parameters))
  );
}
