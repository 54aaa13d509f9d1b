/** Spark's EliminateSorts: an order that nothing can observe is not worth a shuffle. */
import { isFloating } from '../../../data-type.js';
import { type AggregateCall, aggregatesIn, valuesOf } from '../../../expressions/expression.js';
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { maxRows } from '../../max-rows.js';
import { expressionsOf } from '../../plan-expressions.js';
import { type LogicalPlan, mapInputs, transformUp } from '../../plan.js';

export function removeSorts(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => {
    switch (plan.kind) {
      case 'sort': {
        const order = plan.order.filter(({ value }) => value.kind !== 'literal');
        if (order.length === 0 || maxRows(plan.child) <= 1) return plan.child;
        return { ...plan, order, child: withoutOrder(plan.child, plan.withinPartitions) };
      }
      case 'join':
        return expressionsOf(plan).every(isDeterministic)
          ? mapInputs(plan, (input) => withoutOrder(input))
          : plan;
      case 'aggregate':
        return valuesOf(plan.columns).flatMap(aggregatesIn).every(ignoresOrder)
          ? mapInputs(plan, (input) => withoutOrder(input))
          : plan;
      default:
        return plan;
    }
  });
}

/**
 * The same rows in any order. With `keepsPartitions`, a global sort is kept, because it also decides each row's
 * partition.
 */
export function withoutOrder(plan: LogicalPlan, keepsPartitions = false): LogicalPlan {
  switch (plan.kind) {
    case 'sort':
      return keepsPartitions && !plan.withinPartitions ? plan : withoutOrder(plan.child, keepsPartitions);
    case 'project':
    case 'filter':
    case 'repartition': {
      if (!expressionsOf(plan).every(isDeterministic) || 'cte' in plan) return plan;
      return { ...plan, child: withoutOrder(plan.child, keepsPartitions && plan.kind !== 'repartition') };
    }
    default:
      return plan;
  }
}

function ignoresOrder({ name, args }: AggregateCall): boolean {
  if (name === 'sum' || name === 'avg') return !isFloating(args[0]!.type);
  return /^(min|max|count|count_if|bit_.*|bool_.*)$/.test(name);
}
