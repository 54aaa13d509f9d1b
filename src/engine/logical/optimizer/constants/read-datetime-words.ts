/** Spark's SpecialDatetimeValues: a constant such as 'today' can be cast to a date. The same word in a column cannot. */
import { isDatetime } from '../../../data-type.js';
import { isConstant } from '../../../expressions/constant.js';
import { type Expression, literal, rewrite } from '../../../expressions/expression.js';
import { datetimeNamed } from '../../../values/datetime/clock.js';
import { mapExpressions } from '../../plan-expressions.js';
import { type LogicalPlan, transformUp } from '../../plan.js';
import { fold } from './fold-constants.js';

/** It runs before any rule that puts a column's constant in the place of the column. */
export function readDatetimeWords(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) =>
    mapExpressions(plan, (expression) => rewrite(expression, namedDatetime)),
  );
}

function namedDatetime(node: Expression): Expression | undefined {
  if (node.kind !== 'call' || !['cast', 'try_cast'].includes(node.name) || !isDatetime(node.type))
    return undefined;
  const operand = node.args[0]!;
  const text = operand.type.kind === 'string' && isConstant(operand) ? fold(operand) : undefined;
  if (text?.kind !== 'literal' || typeof text.value !== 'string') return undefined;
  const value = datetimeNamed(text.value, node.type);
  return value === undefined ? undefined : literal(value, node.type);
}
