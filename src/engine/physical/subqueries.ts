import { type Expression, valuesOf } from '../expressions/expression.js';
import { subqueriesIn, type ScalarSubquery } from '../logical/scalar-subquery.js';
import type { PhysicalPlan } from './plan.js';

/** The subqueries in the node's own expressions, without duplicates. */
export function subqueriesOf(node: PhysicalPlan): ScalarSubquery[] {
  return [...new Set(expressionsOf(node).flatMap(subqueriesIn))];
}

function expressionsOf(node: PhysicalPlan): readonly Expression[] {
  switch (node.kind) {
    case 'fileScan':
      return node.partitionFilters;
    case 'filter':
      return [node.condition];
    case 'project':
    case 'finalAggregate':
      return valuesOf(node.columns);
    case 'explode':
      return [node.array];
    case 'expand':
      return node.projections.flat();
    case 'window':
      return [...node.partitionBy, ...valuesOf(node.order), ...node.columns.flatMap(({ call }) => call.args)];
    case 'sort':
      return valuesOf(node.order);
    case 'collectLimit':
      return valuesOf([...node.order, ...node.columns]);
    case 'join':
      return [...node.keys.left, ...node.keys.right, ...(node.condition ? [node.condition] : [])];
    case 'shuffle': {
      const { partitioning } = node;
      return partitioning.kind === 'hash'
        ? partitioning.keys
        : partitioning.kind === 'range'
          ? valuesOf(partitioning.order)
          : [];
    }
    default:
      return [];
  }
}
