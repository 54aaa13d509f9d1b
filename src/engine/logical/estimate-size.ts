/** Spark's size-only estimates. They are crude on purpose: its join choices follow from their errors. */
import { SIDES } from '../../spark/plan-joins.js';
import { estimatedWidth } from '../data-type.js';
import { equivalent, type Expression, inline } from '../expressions/expression.js';
import { joinKeys } from './join-keys.js';
import { isExistenceJoin } from './join-type.js';
import { type LogicalPlan, outputOf, rangeLength } from './plan.js';

/** Gives the measured size of a node whose stage has run. */
export type Measured = (plan: LogicalPlan) => number | undefined;

function rowWidth(plan: LogicalPlan): number {
  return outputOf(plan).reduce((sum, { type }) => sum + estimatedWidth(type), 8);
}

export function estimateSize(plan: LogicalPlan, measured: Measured): number {
  if (plan.kind === 'aggregate' && plan.keys.length === 0) return rowWidth(plan);
  const known = measured(plan);
  if (known !== undefined) return known;
  const sizeOf = (input: LogicalPlan): number => estimateSize(input, measured);

  switch (plan.kind) {
    case 'range':
      return 8 * Number(rangeLength(plan));
    case 'values':
      return plan.rows.length * rowWidth(plan);
    case 'limit':
      return Math.max(1, plan.limit * rowWidth(plan));
    case 'union':
      return plan.children.reduce((sum, child) => sum + sizeOf(child), 0);
    case 'explode':
      return sizeOf(plan.child);
    case 'join': {
      if (isExistenceJoin(plan.type)) return sizeOf(plan.left);
      const { keys } = joinKeys(plan);
      const hasUniqueSide = SIDES.some((side) => keys[side].length > 0 && isUniqueOn(plan[side], keys[side]));
      return hasUniqueSide ? sizeOf(plan.left) + sizeOf(plan.right) : sizeOf(plan.left) * sizeOf(plan.right);
    }
    default:
      // Neither a filter nor a grouping is assumed to remove any row.
      return Math.max(1, Math.floor((sizeOf(plan.child) * rowWidth(plan)) / rowWidth(plan.child)));
  }
}

function isUniqueOn(plan: LogicalPlan, keys: readonly Expression[]): boolean {
  if (plan.kind === 'filter') return isUniqueOn(plan.child, keys);
  if (plan.kind !== 'project' && plan.kind !== 'aggregate') return false;
  const below = keys.map((key) => inline(key, plan.columns)).filter(({ kind }) => kind === 'attribute');
  if (plan.kind === 'project') return isUniqueOn(plan.child, below);
  return plan.keys.every((groupKey) => below.some((key) => equivalent(key, groupKey)));
}
