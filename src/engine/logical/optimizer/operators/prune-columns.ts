/** Drops the columns that nothing above reads, so that they are neither computed nor shuffled. */
import {
  type Attribute,
  type Expression,
  includes,
  passThrough,
  references,
  valuesOf,
} from '../../../expressions/expression.js';
import { expressionsOf } from '../../plan-expressions.js';
import { type LogicalPlan, outputOf, project } from '../../plan.js';

/** Returns a plan that outputs just the `needed` among its columns, in their order. */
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
    // A copy, as a domain may repeat a leaf, and the planner tells nodes apart by their identity.
    case 'range':
    case 'values':
      return { ...plan };
    case 'scan':
      return { ...plan, columns: plan.columns.filter(isNeeded) };
    case 'expand': {
      const projections = plan.projections.map((row) => row.filter((_, i) => isNeeded(plan.columns[i]!)));
      const child = pruneColumns(plan.child, projections.flat().flatMap(references));
      return { ...plan, projections, columns: plan.columns.filter(isNeeded), child };
    }
    case 'window': {
      const columns = plan.columns.filter(({ attribute }) => isNeeded(attribute));
      if (columns.length === 0) return pruneInputs(plan.child, needed);
      const reads = expressionsOf({ ...plan, columns });
      return { ...plan, columns, child: pruneColumns(plan.child, neededWith(reads)) };
    }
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
    case 'repartition': {
      const reads = plan.cte ? outputOf(plan) : neededWith(valuesOf(plan.keys));
      return { ...plan, child: pruneColumns(plan.child, reads) };
    }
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
