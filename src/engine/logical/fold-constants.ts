import { type Expression, literal } from '../expressions/expression.js';
import { evaluateConstant } from '../expressions/kernel.js';
import { SqlError } from '../sql-error.js';
import { type LogicalPlan, transformUp } from './plan.js';

/** Longer strings are cheaper to compute in each task than to carry in every plan and event. */
const MAX_FOLDED_LENGTH = 1024;

export function foldConstants(root: LogicalPlan): LogicalPlan {
  const foldValue = <T extends { value: Expression }>(item: T): T => ({ ...item, value: fold(item.value) });
  return transformUp(root, (plan) => {
    switch (plan.kind) {
      case 'project':
      case 'aggregate':
        return { ...plan, columns: plan.columns.map(foldValue) };
      case 'filter':
      case 'join':
        return plan.condition ? { ...plan, condition: fold(plan.condition) } : plan;
      case 'sort':
        return { ...plan, order: plan.order.map(foldValue) };
      default:
        return plan;
    }
  });
}

function fold(expression: Expression): Expression {
  if (!('args' in expression)) return expression;
  const node = { ...expression, args: expression.args.map(fold) };
  if (node.kind !== 'call' || node.type.kind === 'array' || node.args.some(({ kind }) => kind !== 'literal'))
    return node;
  try {
    const value = evaluateConstant(node);
    return typeof value === 'string' && value.length > MAX_FOLDED_LENGTH ? node : literal(value, node.type);
  } catch (error) {
    // It may stand in a branch that no row takes. If one does, it fails then.
    if (error instanceof SqlError) return node;
    throw error;
  }
}
