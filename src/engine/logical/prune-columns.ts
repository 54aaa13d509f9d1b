/** Drops the columns that nothing above reads, so that they are neither computed nor shuffled. */
import {
  type Attribute,
  type Expression,
  includes,
  passThrough,
  references,
  valuesOf,
} from '../expressions/expression.js';
import { type LogicalPlan, outputOf, project } from './plan.js';

/** Gives a plan that outputs just the `needed` among its columns, in their order. */
export function pruneColumns(plan: LogicalPlan, needed: readonly Attribute[]): LogicalPlan {
  const pruned = pruneInputs(plan, needed);
  const output = outputOf(pruned);
  const kept = output.filter((attribute) => includes(needed, attribute));
  return kept.length === output.length ? pruned : project(pruned, kept.map(passThrough));
}

function pruneInputs(plan: LogicalPlan, needed: readonly Attribute[]): LogicalPlan {
  const isNeeded = (attribute: Attribute): boolean => includes(needed, attribute);
  const neededWith = (expressions: readonly Expression[]): Attribute[] => [
    ...needed,
    ...expressions.flatMap(references),
  ];

  switch (plan.kind) {
    case 'range':
    case 'values':
      return plan;
    case 'project':
    case 'aggregate': {
      const columns = plan.columns.filter(({ attribute }) => isNeeded(attribute));
      const reads = [
        ...(plan.kind === 'aggregate' ? plan.keys : []),
        ...valuesOf(columns).flatMap(references),
      ];
      return { ...plan, columns, child: pruneColumns(plan.child, reads) };
    }
    case 'explode':
      return {
        ...plan,
        kept: plan.kept.filter(isNeeded),
        child: pruneColumns(plan.child, neededWith([plan.array])),
      };
    case 'filter':
      return { ...plan, child: pruneColumns(plan.child, neededWith([plan.condition])) };
    case 'sort':
      return { ...plan, child: pruneColumns(plan.child, neededWith(valuesOf(plan.order))) };
    case 'repartition':
      return { ...plan, child: pruneColumns(plan.child, neededWith(plan.keys)) };
    case 'limit':
      return { ...plan, child: pruneColumns(plan.child, needed) };
    case 'join': {
      const reads = neededWith(plan.condition ? [plan.condition] : []);
      return { ...plan, left: pruneColumns(plan.left, reads), right: pruneColumns(plan.right, reads) };
    }
    case 'union': {
      const children = plan.children.map((child) =>
        pruneColumns(
          child,
          outputOf(child).filter((_, i) => isNeeded(plan.columns[i]!)),
        ),
      );
      return { ...plan, children, columns: plan.columns.filter(isNeeded) };
    }
  }
}
