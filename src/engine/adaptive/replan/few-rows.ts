/** Drops a sort, limit or DISTINCT when finished stages show that it has too few rows to change anything. */
import { hasAggregate } from '../../expressions/expression.js';
import { inputsOf, type LogicalPlan, mapInputs, project } from '../../logical/plan.js';
import { total } from '../../shuffle/map-output.js';
import { measure, type Started } from './started-parts.js';

/** Unchanged nodes keep their identity. */
export function simplifyFewRows(node: LogicalPlan, started: Started): LogicalPlan {
  if (started.has(node)) return node;
  const visited = new Map(inputsOf(node).map((input) => [input, simplifyFewRows(input, started)]));
  const isUnchanged = [...visited].every(([before, after]) => before === after);
  const plan = isUnchanged ? node : mapInputs(node, (input) => visited.get(input)!);

  if (plan.kind === 'sort' && maxRows(plan.child, started) <= 1) return plan.child;
  if (plan.kind === 'limit' && !plan.offset && maxRows(plan.child, started) <= plan.limit) return plan.child;
  const isDistinct =
    plan.kind === 'aggregate' &&
    plan.keys.length > 0 &&
    !plan.columns.some(({ value }) => hasAggregate(value));
  return isDistinct && maxRows(plan.child, started) <= 1 ? project(plan.child, plan.columns) : plan;
}

/**
 * An upper bound on the rows, from finished stages only. The optimizer has already used the bounds known before the
 * run.
 */
function maxRows(node: LogicalPlan, started: Started): number {
  // An aggregate without keys outputs one row even for an empty input.
  if (started.has(node)) return Math.max(measure(started, node)?.rows ?? Infinity, 1);
  const inputs = (): number[] => inputsOf(node).map((input) => maxRows(input, started));
  switch (node.kind) {
    case 'project':
    case 'filter':
    case 'sort':
    case 'limit':
    case 'window':
    case 'aggregate':
    case 'repartition':
    case 'union':
      return total(inputs());
    default:
      return Infinity;
  }
}
