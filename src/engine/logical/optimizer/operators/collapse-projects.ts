/** Merges a projection with its neighbour, where that computes nothing twice. */
import {
  equivalent,
  inline,
  type Named,
  references,
  sizeOf,
  valuesOf,
} from '../../../expressions/expression.js';
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { type LogicalPlan, outputOf, transformUp } from '../../plan.js';

/** Substituting definitions through many subqueries could otherwise grow an expression without bound. */
export const MAX_INLINED_SIZE = 500;

export function collapseProjects(root: LogicalPlan): LogicalPlan {
  return transformUp(root, collapse);
}

function collapse(plan: LogicalPlan): LogicalPlan {
  if (plan.kind !== 'project') return plan;

  const { child } = plan;
  const input = outputOf(child);
  const changesNothing =
    plan.columns.length === input.length &&
    plan.columns.every((column, i) => isPassedThrough(column) && column.attribute.id === input[i]!.id);
  if (changesNothing) return child;
  if (child.kind !== 'project' && child.kind !== 'aggregate') return plan;

  const uses = valuesOf(plan.columns).flatMap(references);
  const isRepeatedWork = ({ value, attribute }: Named): boolean => {
    const count = uses.filter(({ id }) => id === attribute.id).length;
    // Equal aggregate calls are computed once. A random value inside another expression might be skipped.
    if (value.kind !== 'call') return false;
    return (
      count > 1 ||
      (count > 0 &&
        !isDeterministic(value) &&
        !valuesOf(plan.columns).some((use) => equivalent(use, attribute)))
    );
  };
  if (child.columns.some(isRepeatedWork)) return plan;

  const columns = plan.columns.map((column) => ({ ...column, value: inline(column.value, child.columns) }));
  return columns.some(({ value }) => sizeOf(value) > MAX_INLINED_SIZE)
    ? plan
    : collapse({ ...child, columns });
}

function isPassedThrough({ value, attribute }: Named): boolean {
  return value.kind === 'attribute' && equivalent(value, attribute);
}
