/** Spark's CollapseRepartition: when two repartitions follow each other, only the last one matters. */
import { type Logical, type LogicalPlan, transformUp } from '../../plan.js';

export function collapseRepartitions(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => (plan.kind === 'repartition' ? collapse(plan) : plan));
}

function collapse(plan: Logical<'repartition'>): LogicalPlan {
  const { child, method } = plan;
  if (plan.cte ?? (child.kind === 'repartition' && child.cte)) return plan;
  if (child.kind === 'sort') {
    const undoesSort = method === 'rebalance' || (plan.keys.length > 0 && !child.withinPartitions);
    return undoesSort ? collapse({ ...plan, child: child.child }) : plan;
  }
  if (child.kind !== 'repartition' || (child.method === 'rebalance' && method !== 'rebalance')) return plan;
  if (method !== 'coalesce' || child.method === 'coalesce') return collapse({ ...plan, child: child.child });
  // Merging cannot add partitions.
  return plan.count! >= (child.count ?? Infinity) ? child : plan;
}
