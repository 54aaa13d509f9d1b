/**
 * Rewrites an aggregate with DISTINCT as two. The first groups by the distinct argument as well, which
 * removes its duplicates, and folds the ordinary aggregates. The second merges those and computes the rest.
 */
import type { DataType } from '../data-type.js';
import { finish, foldsOf, foldType, mergeOf } from '../expressions/aggregates.js';
import {
  type AggregateCall,
  aggregatesIn,
  type Expression,
  type Named,
  passThrough,
  rewrite,
  valuesOf,
} from '../expressions/expression.js';
import { type LogicalPlan, named, outputOf, project, transformUp } from './plan.js';

function aggregateCall(name: string, type: DataType, argument: Expression): AggregateCall {
  return { kind: 'aggregate', name, type, args: [argument], distinct: false };
}

export function splitDistinct(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => {
    if (plan.kind !== 'aggregate') return plan;
    // The analyzer has made sure that all DISTINCT calls share this argument.
    const argument = valuesOf(plan.columns)
      .flatMap(aggregatesIn)
      .find(({ distinct }) => distinct)?.args[0];
    if (!argument) return plan;

    const distinct = named('_distinctexpression', argument);
    const keys = [...plan.keys, distinct.attribute];
    const firstColumns: Named[] = keys.map(passThrough);
    const inSecond = (node: Expression): Expression | undefined => {
      if (node.kind !== 'aggregate') return undefined;
      if (node.distinct) return aggregateCall(node.name, node.type, distinct.attribute);
      const merged = foldsOf(node).map((fold) => {
        const partial = named(fold.name, aggregateCall(fold.name, foldType(fold), fold.input));
        firstColumns.push(partial);
        return aggregateCall(mergeOf(fold.name), foldType(fold), partial.attribute);
      });
      return finish(node, merged);
    };

    const columns = plan.columns.map((column) => ({ ...column, value: rewrite(column.value, inSecond) }));
    const child = project(plan.child, [...outputOf(plan.child).map(passThrough), distinct]);
    return { ...plan, columns, child: { kind: 'aggregate', child, keys, columns: firstColumns } };
  });
}
