import { SqlError } from '../../../../spark/sql/sql-error.js';
import { isNested } from '../../../data-type.js';
import { isConstant } from '../../../expressions/constant.js';
import { type Expression, literal } from '../../../expressions/expression.js';
import { evaluateConstant } from '../../../expressions/kernel/kernel.js';
import { mapExpressions } from '../../plan-expressions.js';
import { type LogicalPlan, transformUp } from '../../plan.js';
import { simplify } from './simplify.js';

/** Longer strings are cheaper to compute in each task than to carry in every plan and event. */
const MAX_FOLDED_LENGTH = 1024;

export function foldConstants(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => mapExpressions(plan, fold));
}

export function fold(expression: Expression): Expression {
  if (!('args' in expression)) return expression;
  const node = { ...expression, args: expression.args.map(fold) };
  if (node.kind !== 'call') return node;
  if (isNested(node.type) || !isConstant(node)) return simplify(node);
  try {
    const value = evaluateConstant(node);
    return typeof value === 'string' && value.length > MAX_FOLDED_LENGTH ? node : literal(value, node.type);
  } catch (error) {
    // The expression may be in a branch that no row takes. If a row does take it, the error is thrown then.
    if (error instanceof SqlError) return node;
    throw error;
  }
}
