/** Moves each limit down to its sort, so that the planner can keep only the first rows, and merges limits. */
import { maxRows } from '../../max-rows.js';
import { type Logical, type LogicalPlan, transformUp } from '../../plan.js';

export function pushLimits(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => (plan.kind === 'limit' ? push(plan) : plan));
}

function push(plan: Logical<'limit'>): LogicalPlan {
  const { child, limit, offset = 0 } = plan;
  if (offset === 0 && maxRows(child) <= limit) return child;
  if (child.kind === 'project' && leadsToSortOrLimit(child))
    return { ...child, child: push({ ...plan, child: child.child }) };
  if (child.kind !== 'limit') return plan;
  const merged = Math.min(limit, Math.max(0, child.limit - offset));
  return { ...child, limit: merged, offset: offset + (child.offset ?? 0) };
}

function leadsToSortOrLimit(plan: LogicalPlan): boolean {
  return plan.kind === 'project'
    ? leadsToSortOrLimit(plan.child)
    : plan.kind === 'sort' || plan.kind === 'limit';
}
