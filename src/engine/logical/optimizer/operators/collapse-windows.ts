/** Spark's CollapseWindow: windows with one specification share their sort, even across a subquery. */
import { equivalent, identityOf, passThrough, readsOnly } from '../../../expressions/expression.js';
import { expressionsOf, type Windowing } from '../../plan-expressions.js';
import { type LogicalPlan, outputOf, project, transformUp } from '../../plan.js';

export function collapseWindows(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (upper) => {
    if (upper.kind !== 'window') return upper;
    const { child } = upper;
    const onlyPicks =
      child.kind === 'project' && child.columns.every(({ value, attribute }) => equivalent(value, attribute));
    const lower = onlyPicks ? child.child : child;
    if (lower.kind !== 'window' || specificationOf(lower) !== specificationOf(upper)) return upper;
    if (!expressionsOf(upper).every((read) => readsOnly(read, outputOf(lower.child)))) return upper;
    return project(
      { ...lower, columns: [...lower.columns, ...upper.columns] },
      outputOf(upper).map(passThrough),
    );
  });
}

export function specificationOf({ partitionBy, order }: Omit<Windowing, 'columns'>): string {
  return JSON.stringify([
    partitionBy.map(identityOf),
    order.map(({ value, descending, nullsFirst }) => [identityOf(value), descending, nullsFirst]),
  ]);
}
