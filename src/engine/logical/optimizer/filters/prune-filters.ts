/** Drops the conditions that always hold, and the inputs of a filter or limit that no row can pass. */
import { conjunction, conjuncts, type Expression } from '../../../expressions/expression.js';
import { filter, type LogicalPlan, outputOf, transformUp } from '../../plan.js';

export function pruneFilters(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => {
    if (plan.kind === 'limit' && plan.limit === 0) return noRows(plan);
    if (plan.kind !== 'filter' && plan.kind !== 'join') return plan;
    const open = conjuncts(plan.condition).filter((part) => !isTrue(part));
    if (plan.kind === 'join') return { ...plan, condition: conjunction(open) };
    return open.some(({ kind }) => kind === 'literal') ? noRows(plan) : filter(plan.child, open);
  });
}

const isTrue = (condition: Expression): boolean => condition.kind === 'literal' && condition.value === true;

const noRows = (plan: LogicalPlan): LogicalPlan => ({ kind: 'values', columns: outputOf(plan), rows: [] });
